"""Figures as bytes that depend on neither the clock nor the user's matplotlib settings."""

from __future__ import annotations

from collections.abc import Callable
from io import BytesIO
from typing import TYPE_CHECKING, Any

import matplotlib as mpl

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "pdf": {"CreationDate": None},
}
FORMATS = tuple(_METADATA)


def figure_bytes(draw: Callable[[], Figure], kind: str, salt: str = "") -> bytes:
    """Draw a figure in one of ``FORMATS``. SVG keeps text as text, and ``salt`` varies its ids."""
    defaults = {key: mpl.rcParamsDefault[key] for key in mpl.rcParams if key != "backend"}
    settings: Any = {**defaults, "svg.fonttype": "none", "svg.hashsalt": salt, "savefig.dpi": 200}
    with mpl.rc_context(settings):
        draw().savefig(buffer := BytesIO(), format=kind, metadata=_METADATA[kind])
    return buffer.getvalue()
