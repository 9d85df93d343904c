"""The steps that every command with an output folder shares."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import stratnet as sn
from stratnet.cli.options import NetworkOptions, RunOptions
from stratnet.core.output import OutputFolder, sha256

_PATHS = ("path", "actors", "data")


class Run:
    """One command's run. Making it checks the folder for the outputs in ``names``."""

    def __init__(
        self, command: str, options: RunOptions, names: Iterable[str], inputs: Iterable[Any] = ()
    ):
        self._command, self._options = command, options
        report = [] if options.no_report else ["report.html"]
        self._folder = OutputFolder(options.out, [*names, *report], [Path(p) for p in inputs if p])
        self._inputs: list[dict[str, Any]] = []
        self._settings: dict[str, Any] = {"pseudonyms": options.pseudonyms}

    def read(self, source: NetworkOptions, columns: Iterable[str] = ()) -> "sn.Network":
        """Read a network and say so. Under pseudonyms only the attributes in ``columns`` stay."""
        network = sn.read(**asdict(source))
        if self._options.pseudonyms:
            network = network.pseudonymised(columns)
        self._record("network", network.origin.name, network.origin.sha256)
        if source.actors:
            self._record("actors", source.actors.name, sha256(source.actors))
        self._settings |= {k: v for k, v in asdict(source).items() if k not in _PATHS}
        print(sn.describe(network).reading(), flush=True)
        return network

    def _record(self, role: str, name: str, digest: str | None) -> None:
        shown = None if self._options.pseudonyms else name
        self._inputs.append({"role": role, "name": shown, "sha256": digest})

    @contextmanager
    def writing(
        self, result: Any, summary: str, settings: Mapping[str, Any], **facts: Any
    ) -> Iterator[Path]:
        """Yield a folder to write in; then add the report and ``run.json``, and sum up."""
        record = {
            "command": self._command,
            "seed": self._options.seed,
            **facts,
            "settings": {**self._settings, **settings},
            "inputs": self._inputs,
        }
        with self._folder.writing(record) as folder:
            yield folder
            if not self._options.no_report:
                sn.write_report(result, folder / "report.html")
        out = self._options.out
        where = f"Results: {out}" if self._options.no_report else f"Report: {out / 'report.html'}"
        print(f"{summary}\n{where}")
