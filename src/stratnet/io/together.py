"""Write several files as one: all of them, or none."""

import secrets
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from stratnet.io.output import writing_to


def write_together(texts: Mapping[Path, str]) -> None:
    """Write UTF-8 files. If one cannot be written, each is left as it was."""
    spares = {path: f".{secrets.token_hex(8)}" for path in texts}
    drafts = {path: path.parent / f"{spare}.part" for path, spare in spares.items()}
    earlier = {path: path.parent / f"{spare}.old" for path, spare in spares.items()}
    with ExitStack() as undo:
        for path, draft in drafts.items():
            with writing_to(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                undo.callback(_discard, draft)
                draft.write_bytes(texts[path].encode())
        for left, (path, draft) in zip(range(len(drafts), 0, -1), drafts.items(), strict=True):
            with writing_to(path):
                if not path.exists():
                    undo.callback(_discard, path)
                elif left > 1:  # Nothing can fail after the last, which is replaced in one step.
                    path.replace(earlier[path])
                    undo.callback(earlier[path].replace, path)
                draft.replace(path)
        undo.pop_all()
    for file in earlier.values():
        _discard(file)


def _discard(file: Path) -> None:
    with writing_to(file):
        file.unlink(missing_ok=True)
