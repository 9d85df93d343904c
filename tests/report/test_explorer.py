"""The network of a report, used as a reader would: by mouse, keyboard and touch."""

import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.report.plot.looks import by_attribute

WANTS = sn.Preferences.from_motives(reciprocity=1.2, cycles=0.01, closure=-0.3)


def lists(page):
    """Return the names under each heading of the first panel."""
    return page.locator(".panel").first.evaluate(
        """panel => Object.fromEntries([...panel.querySelectorAll("h4")].map(heading => [
            heading.textContent.replace(/ [(]\\d+[)]$/, ""),
            [...heading.nextSibling.children].map(tie => tie.textContent).sort()]))"""
    )


def facts(page):
    panel = page.locator(".panel").first
    titles, texts = (panel.locator(tag).all_text_contents() for tag in ("dt", "dd"))
    return dict(zip(titles, texts, strict=True))


def shown(page):
    return page.locator(".panel h3").all_text_contents()


def find(page, actor):
    page.get_by_label("Find an actor").first.fill(actor)


def drawn_marks(page):
    """Return the middle of each mark that matplotlib drew, on the screen."""
    page.locator(".explorer .scroll").scroll_into_view_if_needed()
    boxes = page.locator(".own-marks use").evaluate_all(
        "marks => marks.map(mark => mark.getBoundingClientRect().toJSON())"
    )
    return [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]


def test_pointing_at_a_mark_gives_that_actors_ties_and_numbers(open_report, sampson):
    page, graph, seen = open_report(sampson), sampson.network.to_networkx(), []
    for spot in drawn_marks(page)[::4]:
        page.mouse.move(*spot)
        (actor,) = shown(page)
        seen.append(actor)
        expected = {"Names": sorted(graph.succ[actor]), "Named by": sorted(graph.pred[actor])}
        assert lists(page) == expected
        assert page.locator(".tie").count() == graph.degree[actor]
        triads = sampson.to_frame()["triads"][actor]
        assert facts(page)["Closed triads"].startswith(f"{triads:g}")
    assert len(set(seen)) == 5
    page.mouse.move(0, 0)
    assert shown(page) == []
    page.mouse.click(*spot)
    page.mouse.move(0, 0)
    assert shown(page) == [actor]


def test_the_keyboard_reaches_every_actor_and_tie_through_one_tab_stop(open_report, sampson):
    page, graph = open_report(sampson), sampson.network.to_networkx()
    press, status = page.keyboard.press, page.locator(".explorer [role=status]")
    page.get_by_role("button", name="Enlarge").focus()
    press("Tab")
    for actor in sorted(graph):
        assert status.text_content().startswith(f"{actor}. Names {graph.out_degree[actor]}.")
        press("ArrowRight")
    second = sorted(graph.succ[min(graph)])[1]
    for key in ("ArrowDown", "ArrowDown"):
        press(key)
    assert status.text_content() == f"Names {second}."
    press("Enter")
    assert shown(page) == [second]
    press("Escape")
    assert (shown(page), page.locator(".tie").count()) == ([], 0)
    press("End")
    press("Tab")
    assert shown(page) == [max(graph)]
    assert page.evaluate("document.activeElement.closest('.explorer')") is None


def test_a_search_takes_the_best_match_and_steps_through_the_rest(open_report, sampson):
    page = open_report(sampson)
    find(page, "BO")
    for actor in ("Bonaventure", "Boniface", "John Bosco", "Bonaventure"):
        assert shown(page) == [actor]
        page.keyboard.press("Enter")
    find(page, "nobody")
    assert (shown(page), page.locator(".matches").inner_text()) == ([], "No actor matches.")


def test_users_text_stays_text(open_report, odd):
    labels = odd.network.labels
    attributes = pd.DataFrame({"<i>'team'": ["<b>x</b>", "$x$ &amp;"] * 4}, labels)
    page = open_report(sn.infer(replace(odd.network, attributes=attributes)))
    page.get_by_label("Colour by").select_option("<i>'team'")
    assert page.locator(".key li").all_inner_texts()[:2] == ["$x$ &amp; (4)", "<b>x</b> (4)"]
    for label in labels[:6]:
        find(page, label)
        assert shown(page) == [label]
        assert page.locator("b, i, img, main script").count() == 0


def test_colouring_replaces_the_marks_and_the_key_and_can_be_undone(open_report, sampson):
    page, menu = open_report(sampson), "Colour by"
    page.get_by_label(menu).select_option("group")
    sizes = sampson.network.attributes["group"].value_counts().sort_index()
    assert page.locator(".key li").all_inner_texts()[:3] == [f"{g} ({n})" for g, n in sizes.items()]
    fills = page.locator(".painted path").evaluate_all(
        "all => all.map(p => p.getAttribute('fill'))"
    )
    assert len(set(zip(fills, sampson.network.attributes["group"], strict=True))) == 3
    assert len(set(fills)) == 3
    assert not page.locator(".own-marks use").first.is_visible()
    page.get_by_label(menu).select_option("Leaning")
    assert page.locator(".own-marks use").first.is_visible()
    assert page.locator(".painted path, .key li").count() == 0


def test_a_finger_chooses_an_actor_on_a_phone_also_when_enlarged(browser, sampson, tmp_path):
    page = browser.new_page(viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    page.goto(sn.write_report(sampson, tmp_path / "r.html").as_uri())
    assert page.locator(".key").is_visible()
    x, y = drawn_marks(page)[0]
    page.touchscreen.tap(x + 6, y)
    (actor,) = shown(page)
    page.get_by_role("button", name="Enlarge").tap()
    page.get_by_role("button", name="Clear").tap()
    assert shown(page) == []
    page.locator(".own-marks use").first.scroll_into_view_if_needed()
    page.touchscreen.tap(*drawn_marks(page)[0])
    assert shown(page) == [actor]
    page.locator(".ties button").first.tap()
    assert shown(page) == [min(sampson.network.to_networkx().succ[actor])]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()


def test_without_scripts_the_figure_shows_and_the_controls_do_not(browser, sampson, tmp_path):
    page = browser.new_page(java_script_enabled=False)
    page.goto(sn.write_report(sampson, tmp_path / "r.html").as_uri())
    for part in (".own-marks use", ".own-key", ".own-names"):
        assert page.locator(part).first.is_visible()
    assert page.locator(".controls:visible, .panel:visible").count() == 0
    page.close()


def test_stability_lists_every_change_and_the_gain(open_report, sampson):
    page = open_report(verdict := sn.stability(sampson.network, WANTS))
    actor, row = next(verdict.gaining()[::-1].iterrows())
    find(page, actor)
    for way in ("drop", "add"):
        assert lists(page).get(f"Would {way}", []) == sorted(row[way])
    assert facts(page)["Gain from its best change"] == f"{row['gain']:.3g}"


def test_a_run_lists_what_changed_since_its_start(open_report, sampson):
    page = open_report(formed := sn.form(start=sampson.network, preferences=WANTS))
    before, after = (set(n.to_networkx().succ["Basil"]) for n in (formed.start, formed.network))
    find(page, "Basil")
    assert lists(page)["Dropped since the start"] == sorted(before - after)
    assert lists(page).get("Added since the start", []) == sorted(after - before)


def test_waves_list_changes_but_not_the_ties_to_a_leaver(open_report):
    first = nx.gnm_random_graph(12, 40, 1, directed=True)
    second = nx.gnm_random_graph(11, 36, 2, directed=True)
    first.add_edge(0, 11)
    page = open_report(sn.population(waves=[first, second], terms=["edges", "mutual"]))
    find(page, "0")
    before, after = ({str(k) for k in graph.succ[0]} - {"11"} for graph in (first, second))
    assert lists(page)["Dropped since the wave before"] == sorted(before - after)
    assert lists(page)["Added since the wave before"] == sorted(after - before)


def test_a_what_if_gives_each_actors_losses(open_report, sampson):
    page = open_report(sn.what_if(sampson, remove="Peter", draws=2))
    find(page, "Louis")
    sent = sampson.network.to_networkx().out_degree["Louis"]
    assert facts(page)["Ties sent"] == f"{sent} → {sent - 1}"


def test_a_simulation_gives_an_agents_trust_and_performance(open_report):
    page = open_report(run := sn.simulate(agents=40, strategies=3, rounds=20, balance=0))
    page.mouse.move(*drawn_marks(page)[7])
    assert shown(page) == [agent := run.agents[7]]
    assert lists(page)["Trusts"] == sorted(run.trust.to_networkx().succ[agent])
    assert facts(page)["Skill"] == f"{run.skill[7]:.3g}"


def test_the_file_holds_only_what_sorts_actors_into_kinds(sampson, tmp_path):
    net, rows = sampson.network, np.arange(18)
    private = {
        "email": [f"monk{k // 2}@example.org" for k in rows],
        "remark": ["unwell lately", "wants to leave", *[None] * 16],
        "telephone": 5550100200 + 37 * rows,
        "serial": 700 + rows,
    }
    coarse = {"duty": ["bursar", *["garden"] * 9, *["kitchen"] * 8], "pay": 31_417 + 1_013 * rows}
    net = replace(net, attributes=pd.DataFrame(private | coarse, net.labels))

    def page(network):
        return sn.write_report(sn.infer(network), tmp_path / "r.html").read_text(encoding="utf-8")

    text = page(net)
    assert "holds each actor&#39;s duty and pay." in text
    assert "kitchen" in text
    assert not re.search(r"example\.org|unwell|5550100|bursar|31,?417\b|telephone|serial", text)
    hidden = page(net.pseudonymised(["duty"]))
    assert "group 2" in hidden
    assert not re.search(r'kitchen|garden|"pay"|Bonaventure', hidden)


@pytest.mark.parametrize(
    "values",
    [[*range(20, 60, 2), 999], [0] * 40 + [0.5, 7], [-1.5, 0.25, 2, np.nan, np.inf], [1, 2, 3.5]],
)
def test_each_number_lies_in_the_band_that_names_it(values):
    _, looks, codes = by_attribute("x", pd.Series(values))
    assert 2 <= len(looks) <= 8
    for value, code in zip(values, codes, strict=True):
        label = looks[code].label.replace("\N{MINUS SIGN}", "-")
        ends = [float(end) for end in re.findall(r"-?[\d.]+", label)]
        if label == "blank":
            assert not np.isfinite(value)
        else:
            assert label.startswith("under") or value >= ends[0]
            assert label.endswith("more") or value < ends[-1]
