import numpy as np
import pytest

import stratnet as sn
from stratnet.core.errors import LimitError


def test_the_page_shows_every_figure_and_fits_a_phone(open_report):
    run = sn.simulate(agents=400, strategies=8, rounds=30, patch_every=10)
    page = open_report(run)
    assert page.locator("figure .scroll svg").count() == 10
    assert f"{run.top_share:.0%} of agents" in page.locator("#summary").inner_text()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_smallest_run_leaves_out_what_is_undefined(open_report):
    same = {"skill": 1, "peer_weight": 1, "balance": 1, "bandwidth": 0}
    page = open_report(sn.simulate(agents=4, strategies=2, rounds=1, **same))
    assert page.locator("#learning").count() == 0
    assert "no ranking to learn" in page.locator("#summary").inner_text()
    assert "nan" not in page.locator("main").inner_text().split()


def test_figures_do_not_grow_with_the_run():
    wide = sn.simulate(agents=6000, strategies=3, rounds=2)
    assert len(sn.plot.skill(wide).axes[0].collections[0].get_offsets()) == 2500
    with pytest.raises(LimitError, match="mixing"):
        sn.plot.trust(wide)
    lines = sn.plot.usage(sn.simulate(agents=8, strategies=9, rounds=1001)).axes[0].lines
    assert sum(line.get_ydata() for line in lines) == pytest.approx(np.ones(334))
