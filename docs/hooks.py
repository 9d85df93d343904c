"""Put the repository's front pages into the manual, so that each is written once."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parent.parent
PAGES = {
    "README.md": "index.md",
    "CONTRIBUTING.md": "contributing.md",
    "CHANGELOG.md": "changelog.md",
}


def on_files(files, config):
    for source, name in PAGES.items():
        text = (ROOT / source).read_text(encoding="utf-8")
        text = re.sub(r"\[([^\]]*)\]\(([^)#]+)(#[^)]*)?\)", _relinked, text)
        files.append(File.generated(config, name, content=text))
    return files


def _relinked(link):
    """Point a link at the manual's page. One to any other file of the repository becomes text."""
    text, target, anchor = link.groups("")
    if target in PAGES or target.startswith("docs/"):
        return f"[{text}]({PAGES.get(target, target.removeprefix('docs/'))}{anchor})"
    return text if (ROOT / target).exists() else link[0]


def on_page_markdown(markdown, **_):
    return markdown.replace("../../README.md", "../index.md")


def on_page_content(html, **_):
    """Mark short options, so that no line breaks after their hyphens."""
    return re.sub(r"<code>(--[^<]{1,24}</code>)", r'<code class="flag">\1', html)
