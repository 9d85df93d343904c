"""The steps that every command with an output folder shares."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import stratnet as sn
from stratnet.cli.hiding import Attributes, without_names
from stratnet.cli.options import (
    LogOptions,
    NetworkOptions,
    PreferenceOptions,
    RunOptions,
    whole_or_name,
)

_PATHS = ("path", "actors", "data")
_NO_TIES = "There are no ties, so anyone who has the list of names can work out the pseudonyms."


class Run:
    """One command's run. Making it checks the folder for the outputs in ``names``."""

    def __init__(
        self,
        command: str,
        options: RunOptions,
        names: Iterable[str],
        inputs: Iterable[Any] = (),
        *,
        quiet: bool = False,
    ):
        from stratnet.io.folder import OutputFolder

        self._command, self._options, self._quiet = command, options, quiet
        outputs = [*names, *([] if options.no_report else ["report.html"])]
        files = [Path(each) for each in inputs if each]
        rules = {"overwrite": options.overwrite, "pseudonyms": options.pseudonyms}
        self._folder = (
            OutputFolder(options.out, outputs, files, command=command, **rules)
            if options.out
            else None
        )
        self._inputs: list[dict[str, Any]] = []
        self._settings: dict[str, Any] = {"pseudonyms": options.pseudonyms}
        self.attributes = Attributes({})
        self._gap = ""

    def using(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Note the attributes that settings name, and return the settings as outputs show them.

        Call it before reading: under pseudonyms, a network keeps only these attributes.
        """
        self.attributes = Attributes(settings)
        return self.attributes.settings() if self._options.pseudonyms else settings

    def say(self, text: str) -> None:
        """Print, unless standard output is kept for JSON."""
        if not self._quiet:
            print(text, flush=True)
            self._gap = "\n"

    def sum_up(self, summary: str) -> None:
        """Print the answer, apart from whatever was said about the input."""
        self.say(self._gap + summary)

    def read(self, source: NetworkOptions) -> "sn.Network":
        """Read a network and say so."""
        network = self.adopt(sn.read(**asdict(source)))
        self.note_reading(source, network)
        return network

    def read_game(self, path: Path, source: LogOptions, role: str = "matchups") -> "sn.Matchups":
        """Read and record a game, and return it under the names that outputs may show."""
        reading = asdict(source)
        if "scale" in reading:
            reading["scale"] = whole_or_name(reading["scale"])
        game = sn.read_matchups(path, **reading, seed=self._options.seed)
        self.record_file(role, path)
        self._settings |= reading
        return game.pseudonymised() if self._options.pseudonyms else game

    def note_reading(self, source: NetworkOptions, shown: "sn.Network") -> None:
        """Record a network's roster and how it was read, and say what was found."""
        self.record_reading(source)
        self.say(sn.describe(shown).reading())

    def record_reading(self, source: NetworkOptions) -> None:
        """List a network's roster and how it was read in ``run.json``."""
        if source.actors:
            self.record_file("actors", source.actors)
        self._settings |= {k: v for k, v in asdict(source).items() if k not in _PATHS}

    def adopt(self, network: "sn.Network", role: str | None = "network") -> "sn.Network":
        """Record a network as the input, and return it under the names that outputs may show."""
        self._real = network
        if role:
            self.record(role, network.origin.name, network.origin.sha256)
        if not self._options.pseudonyms:
            return network
        if role and not network.ties.nnz:
            self.say(_NO_TIES)
        return self.attributes.renamed([network.pseudonymised(self.attributes.used)])[0]

    def labels(self, actors: Iterable[str] | None) -> list[str]:
        """Return the names under which outputs show these actors of the input."""
        real = [self._real.labels[self._real.position(actor)] for actor in actors or ()]
        return self._pseudonyms()[real].tolist() if real and self._options.pseudonyms else real

    def preferences(self, options: PreferenceOptions) -> "sn.Preferences":
        """Return the preferences that the options give to the actors of the input."""
        from stratnet.model.preferences_file import relabelled

        given = {name: value for name, value in asdict(options).items() if value is not None}
        if not options.preferences or len(given) > 1:
            shared = sn.Preferences.of(given, prefix="--")
            self._settings |= {name: float(value.item()) for name, value in shared.given.items()}
            return shared
        own = sn.read_preferences(options.preferences)
        self.record_file("preferences", options.preferences)
        if not self._options.pseudonyms:
            return own
        # Refuse a missing actor now, by the name that the user can look up in the file.
        own.to_frame(self._real.labels[self._real.answered])
        return relabelled(own, self._pseudonyms())

    def _pseudonyms(self) -> Any:
        """Return a series of the pseudonyms, indexed by the real labels."""
        return self._real.pseudonym_key().reset_index().set_index("actor")["pseudonym"]

    def record_file(self, role: str, path: Path) -> None:
        """List an input file in ``run.json``."""
        from stratnet.io.output import sha256

        self.record(role, path.name, sha256(path))

    def record(self, role: str, name: str, digest: str | None) -> None:
        """List an input in ``run.json``; under pseudonyms, without its name."""
        shown = None if self._options.pseudonyms else name
        self._inputs.append({"role": role, "name": shown, "sha256": digest})

    @contextmanager
    def writing(
        self, result: Any, settings: Mapping[str, Any], summary: str = "", **facts: Any
    ) -> Iterator[Path]:
        """Yield a folder to write in; then add the report and ``run.json``, and sum up."""
        assert self._folder, "The command was given no -o."
        summary = summary or result.summary()
        record = {"command": self._command, "seed": self._options.seed, **facts}
        used, hidden = {**self._settings, **settings}, self._options.pseudonyms
        record |= {"settings": without_names(used) if hidden else used, "inputs": self._inputs}
        with self._folder.writing(record) as folder:
            yield folder
            if not self._options.no_report:
                sn.write_report(result, folder / "report.html")
        where = where_to_look(self._folder.path, self._options.no_report, hidden)
        self.sum_up(f"{summary}\n{where}")


def where_to_look(out: Path, no_report: bool, hidden: bool) -> str:
    """Return a command's last line. Under pseudonyms it does not name the folder."""
    if hidden:
        return f"{'Results:' if no_report else 'Report: report.html,'} in the folder given to -o"
    return f"Results: {out}" if no_report else f"Report: {out / 'report.html'}"
