"""Figures as bytes that depend on neither the clock nor the user's matplotlib settings."""

from __future__ import annotations

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib as mpl

from stratnet.core.output import PathLike, write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "pdf": {"CreationDate": None},
}
FORMATS = tuple(_METADATA)


def figure_bytes(draw: Callable[[], Figure], *kinds: str, salt: str = "") -> list[bytes]:
    """Draw a figure once, in some of ``FORMATS``. SVG text stays text; ``salt`` varies its ids."""
    defaults = {key: mpl.rcParamsDefault[key] for key in mpl.rcParams if key != "backend"}
    settings: Any = {**defaults, "svg.fonttype": "none", "svg.hashsalt": salt, "savefig.dpi": 200}
    files = []
    with mpl.rc_context(settings):
        figure = draw()
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        # With any engine at all, even an idle one, each save draws the figure twice.
        figure.set_layout_engine(None)
        for kind in kinds:
            figure.savefig(buffer := BytesIO(), format=kind, metadata=_METADATA[kind])
            files.append(buffer.getvalue())
    return files


def save_figure(draw: Callable[[], Figure], folder: PathLike, name: str) -> None:
    """Write a figure in each of ``FORMATS``."""
    for kind, content in zip(FORMATS, figure_bytes(draw, *FORMATS), strict=True):
        write_bytes(Path(folder, f"{name}.{kind}"), content)
