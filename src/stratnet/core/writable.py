"""Find out whether a folder takes new files.

Not with ``tempfile``: on Windows it takes a refusal for a clash of names, and tries billions more.
"""

import re
import secrets
from pathlib import Path

DRAFT = re.compile(r"\.[0-9a-f]{16}\.part")
"""What :func:`draft_in` calls a file."""


def draft_in(folder: Path) -> Path:
    """Return a fresh name for a file that is not finished."""
    return folder / f".{secrets.token_hex(8)}.part"


def check_writable(folder: Path) -> None:
    """Raise ``OSError`` unless a file can be made in the folder."""
    probe = draft_in(folder)
    probe.touch()
    probe.unlink(missing_ok=True)
