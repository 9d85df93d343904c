"""The README and the worked examples run as printed, and the manual keeps up with the product.

A ``text`` block shows what the last command of the block before it prints, or all that a Python
block prints. One that starts with ``...`` leaves out what was read, and one that ends in ``...``
shows only the first lines. In one that follows ``<!-- sampled -->``, only the words are compared,
since its numbers come from Markov chains or many plays, which differ between processors. Its words
must not hang on a near-tie: cut the block short if they change with the seed.

After a change to the output, ``python tests/examples/test_manual.py`` rewrites those blocks and
retakes the pictures. The prose around them still needs reading.
"""

import contextlib
import io
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest
from typer.main import get_command

import stratnet as sn
from stratnet.cli import app, main

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("examples/*.md")), DOCS / "ergm-rsiena.md"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SAMPLED = re.compile(r"^<!-- sampled -->\s+```text\n.*?^```$", re.MULTILINE | re.DOTALL)
PICTURES = {
    "demo": ("demo", "#summary svg"),
    "team-network": ("team", "#network svg"),
    "team-motives": ("team-population", "#population svg"),
    "stability": ("stability", "#network svg"),
    "what-if": ("peter", "#ties svg"),
    "game-tiers": ("game", "#tier-list svg"),
    "game-balance": ("balance", "#patch svg"),
    "game-forecast": ("players", "#forecast svg"),
    "game-patch": ("year", "#strategies svg"),
}
"""Each picture's report under ``out``, and its place there."""


def command(line):
    """Run a line of shell in this process, which saves loading the kernels for each."""
    program, *arguments = shlex.split(line.removeprefix("python -m "), comments=True)
    if program == "stratnet":
        with pytest.raises(SystemExit) as end:
            main(arguments)
        assert not end.value.code, line
    elif program == "cat":
        print(Path(*arguments).read_text(encoding="utf-8"), end="")
    elif program == "pip":
        assert arguments == ["install", "."]  # .ci/check_wheel.py installs it.
    else:
        assert program == "make", f"This test cannot run: {line}"
        assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text(encoding="utf-8")


def printed(function, *arguments):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        function(*arguments)
    return output.getvalue()


def as_it_runs(page, folder):
    """Return a page's text with each output block replaced by the real output."""
    names, output = {}, None

    def replace(block):
        nonlocal output
        language, body = block.groups()
        if language == "python":
            output = printed(exec, body, names)
        elif language == "sh":
            for line in body.splitlines():
                output = printed(command, line)
        elif language == "text":
            shown, lines = body.splitlines(), [line.rstrip() for line in output.splitlines()]
            if shown[0] == "...":
                lines = ["...", *lines[lines.index("") + 1 :]]
            if shown[-1] == "...":
                lines = [*lines[: len(shown) - 1], "..."]
            return "\n".join(["```text", *lines, "```"])
        return block[0]

    shutil.copytree(ROOT / "examples", folder / "examples", dirs_exist_ok=True)
    with contextlib.chdir(folder):
        return BLOCK.sub(replace, page.read_text(encoding="utf-8"))


def without_sampled_numbers(text):
    return SAMPLED.sub(lambda block: re.sub(r" *[-\d][\d.,]*", " #", block[0]), text)


def text_of(pattern):
    return "\n".join(page.read_text(encoding="utf-8") for page in DOCS.glob(pattern))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_shows_what_its_commands_print(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    assert "```text" in text
    assert without_sampled_numbers(as_it_runs(page, tmp_path)) == without_sampled_numbers(text)
    for path in re.findall(r"`((?:out|examples)/[\w./-]+)`", text):
        assert path.startswith("out/manual") or (tmp_path / path).exists()


def test_the_pages_can_be_followed_in_one_folder():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    uses = set(re.findall(r"^stratnet (\S+) .*-o (\S+)", text, re.MULTILINE))
    assert len(uses) == len({folder for _, folder in uses}) > 10


def test_the_api_pages_hold_every_public_name():
    listed = re.findall(r"^::: .*\.(\w+)$", text_of("api/*.md"), re.MULTILINE)
    assert sorted(listed) == sorted(sn.__all__)


def test_the_table_of_figures_holds_every_figure():
    rows = re.findall(r"^\| (.*?) \|", text_of("reports.md"), re.MULTILINE)
    assert set(re.findall(r"`(\w+)\(", " ".join(rows))) == set(sn.plot.__all__)


def test_the_manual_and_the_commands_name_the_same_options():
    commands = get_command(app).commands.values()
    options = {name for each in commands for option in each.params for name in option.opts}
    options = {name for name in options if name.startswith("--")}
    pages = set(DOCS.glob("**/*.md")) - {DOCS / "performance.md"}
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))
    negations = {
        name for each in commands for option in each.params for name in option.secondary_opts
    }
    dask = {"--nworkers", "--nthreads", "--port", "--no-dashboard", "--scheduler-file"}
    assert named - options - negations == dask | {"--ntasks"}  # The last is SLURM's.
    settings = {"--" + name.replace("_", "-") for name in re.findall(r"`(\w+)`", text)}
    assert options - named - settings == set()


def take_pictures(folder):
    from PIL import Image
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name, (report, place) in PICTURES.items():
            page.goto((folder / "out" / report / "report.html").as_uri())
            picture = Image.open(io.BytesIO(page.locator(place).first.screenshot()))
            picture.quantize(256).save(DOCS / "images" / f"{name}.png", optimize=True)


def refresh():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for page in PAGES:
            page.write_text(as_it_runs(page, folder), encoding="utf-8")
        take_pictures(folder)


if __name__ == "__main__":
    refresh()
