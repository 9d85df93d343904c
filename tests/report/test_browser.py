import math

from stratnet.report import html
from stratnet.report.pages import blocks


def column(page, number, section="#actors"):
    return page.locator(
        f"{section} tbody tr:not([hidden]) td:nth-child({number})"
    ).all_inner_texts()


def test_a_click_sorts_numbers_and_a_second_reverses_them(open_report, sampson):
    page = open_report(sampson)
    received = sorted(sampson.to_frame()["in_ties"])
    for expected in (received, received[::-1]):
        page.get_by_role("button", name="Ties received").click()
        assert [int(text) for text in column(page, 8)] == expected


def test_infinities_sort_as_numbers_and_blanks_stay_last(browser):
    values = [10, math.inf, math.nan, -2, 9, -math.inf, 1e-5, math.inf]
    table = blocks.Table("values", {"Value": blocks.cells(values)})
    page = browser.new_page()
    page.set_content(html.render(blocks.Page("Title", "", {"Values": [table]})))
    rising = [blocks.number(value) for value in (-math.inf, -2, 1e-5, 9, 10, math.inf, math.inf)]
    for expected in (rising, rising[::-1]):
        page.get_by_role("button").click()
        assert column(page, 1, "#values") == [*expected, ""]


def test_search_ignores_case_and_accents_and_can_be_cleared(open_report, odd):
    page = open_report(odd)
    page.get_by_label("Search actors").fill("ZOE")
    assert [text.split("\n")[0] for text in column(page, 1)] == ["Zoë"]
    assert page.locator("#actors output").inner_text() == "1 of 8 rows"
    page.get_by_label("Search actors").fill("")
    assert len(column(page, 1)) == 8


def test_labels_stay_text(open_report, odd):
    page = open_report(odd)
    assert [text.split("\n")[0] for text in column(page, 1)] == list(odd.network.labels)
    drawn = page.locator("#network svg text").all_text_contents()
    assert {"<b>Ann</b>", r"$\nosuchcommand$", "李明"} <= set(drawn)
    assert page.locator("b, img, main script").count() == 0
    assert page.title() != "ran"


def test_the_page_fits_a_phone(open_report, sampson):
    page = open_report(sampson)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_large_network_gets_distributions_and_a_short_list(open_report, large):
    page = open_report(large)
    assert "too large to draw" in page.locator("#network").inner_text()
    assert "Share of actors" in page.locator("#motives svg").text_content()
    assert len(column(page, 1)) == 300
    assert "300 of 400 actors" in page.locator("#actors p").inner_text()
