"""Figures as bytes that depend on neither the clock nor the user's matplotlib settings."""

import threading
import warnings
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from stratnet.io.output import PathLike, write_bytes
from stratnet.report.plot.cast import Cast

_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "pdf": {"CreationDate": None},
}
FORMATS = tuple(_METADATA)
_ONE_AT_A_TIME = threading.Lock()
"""Matplotlib's settings, like the filters of warnings, are shared by all threads."""


class Drawing:
    """A figure that is drawn when it is first needed. ``name`` is its files' stem."""

    def __init__(self, name: str, caption: str, draw: Callable[[], Figure]) -> None:
        self.name, self.caption, self.draw = name, caption, draw
        self._files: dict[str, bytes] = {}
        self.cast: Cast | None = None
        """Who is drawn where, once a network has been drawn."""

    def svg(self) -> str:
        """Return the figure as SVG."""
        return (self._files.get("svg") or self._render("svg")["svg"]).decode()

    def save(self, folder: PathLike) -> None:
        """Write the figure in each of ``FORMATS``."""
        for kind, content in self._render(*FORMATS).items():
            write_bytes(Path(folder, f"{self.name}.{kind}"), content)

    def _render(self, *kinds: str) -> dict[str, bytes]:
        """Draw the figure once. SVG text stays text, and the caption keeps its ids apart."""
        settings: Any = {key: mpl.rcParamsDefault[key] for key in mpl.rcParams if key != "backend"}
        settings |= {"svg.fonttype": "none", "svg.hashsalt": self.caption, "savefig.dpi": 200}
        with _ONE_AT_A_TIME, mpl.rc_context(settings), warnings.catch_warnings():
            if kinds == ("svg",):  # The browser supplies the glyphs that matplotlib's font lacks.
                warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = self.draw()
            self.cast = getattr(figure, "cast", None)
            if self.cast:
                _tag(self.cast)
            if engine := figure.get_layout_engine():
                engine.execute(figure)
            # With any engine at all, even an idle one, each save draws the figure twice.
            figure.set_layout_engine(None)
            for kind in kinds:
                figure.savefig(buffer := BytesIO(), format=kind, metadata=_METADATA[kind])
                self._files[kind] = buffer.getvalue()
        return self._files


def _tag(cast: Cast) -> None:
    """Name the SVG groups that a page hides while it draws its own in their place."""
    keys = [cast.ax.get_legend(), *(ax for ax in cast.ax.figure.axes if ax is not cast.ax)]
    for k, artist in enumerate(cast.marks):
        artist.set(gid=f"own-marks-{k}", rasterized=False)
    for k, name in enumerate(cast.ax.texts):
        name.set_gid(f"own-names-{k}")
    for k, key in enumerate(filter(None, keys)):
        key.set_gid(f"own-key-{k}")
