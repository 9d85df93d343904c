import re
import shutil

import numpy as np
import pytest

import stratnet as sn

ODD_LABELS = [
    "$x_1",
    r"$\nosuchcommand$",
    "<b>Ann</b>",
    "=1+1",
    "</script><script>document.title='ran'</script>",
    '"><img src=x>',
    "Zoë",
    "李明",
]


@pytest.fixture(scope="session")
def sampson():
    return sn.infer(sn.datasets.sampson())


@pytest.fixture(scope="session")
def odd():
    """A fit whose labels would be markup, maths or formulas if they were not kept as text."""
    ties = (np.random.default_rng(3).random((8, 8)) < 0.4) & ~np.eye(8, dtype=bool)
    return sn.infer(sn.Network.from_matrix(ties.astype(float), labels=ODD_LABELS), correct=True)


@pytest.fixture(scope="session")
def large():
    rng = np.random.default_rng(0)
    ties = np.zeros((400, 400))
    for i in range(400):
        ties[i, (i + rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], 4, replace=False)) % 400] = 1
    return sn.infer(ties, deviations="single")


@pytest.fixture(scope="session")
def brief():
    """Return a result's summary, after counting its sentences as a reader would."""

    def brief_(result):
        findings = result.findings()
        assert 1 <= len(findings) <= 5
        for sentence in findings:
            assert len(re.findall(r"[.!?][)”]?(?:\s|$)", sentence)) == 1, sentence
            assert sentence.count(";") <= 1 and len(sentence.split()) <= 55, sentence
            assert not re.search(r"\bdraws?\b|corners|from ([\d.]+%) to \1", sentence), sentence
        return result.summary()

    return brief_


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(browser, tmp_path):
    """Open a result's report. The test fails on any console error or request for anything else."""
    page, problems, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda r: r.url == path.as_uri() or problems.append(r.url))

    def open_(result):
        page.goto(sn.write_report(result, path).as_uri())
        return page

    yield open_
    page.close()
    assert problems == []
