"""How ``--help`` is laid out: commands by audience, and options by topic."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

EXAMPLES = {
    "Start here": {"demo": ""},
    "Social networks: why do people choose their ties?": {
        "population": "ties.csv --actors people.csv --same team -o out/motives",
        "infer": "dataset:sampson --same group -o out/novices",
        "what-if": "dataset:sampson --remove Peter -o out/peter",
        "stability": "dataset:sampson --reciprocity 1 --closure 0.1",
        "form": "--actors 30 --reciprocity 1.2 --closure 0.1 -o out/formed",
        "describe": "dataset:sampson",
        "convert": "dataset:sampson -o monks.graphml",
    },
    "Games: what is too strong, and what would fix it?": {
        "matchups": "matches.csv -o out/tiers",
        "balance": "matches.csv --within 0.03 -o out/shifts",
        "calibrate": "matches.csv --period month -o out/picks",
        "patch": "matches.csv out/shifts/matchups.csv -o out/effect",
        "simulate": "--agents 500 --balance 0.25 -o out/learning",
    },
    "Experiments and tools": {
        "sweep": "experiment.toml -o out/experiment",
        "phases": "--size 20 -o out/phases",
        "tmfg": "prices.csv --correlate prices -o edges.csv",
        "reproduce": "motifs --quick -o out/motifs",
    },
}
"""Every command under its heading, with the arguments of an example."""

_TOPICS = ("Arguments", "Options", "Output and seed", "Motives", "Variants of the payoff")
"""The headings that come first, in order. Typer's own layout shows topics only through Rich, which
is slow to import."""


class Commands(TyperGroup):
    """The program's help."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, names in EXAMPLES.items():
            formatter.write_paragraph()
            formatter.write_text(heading)
            with formatter.indentation():
                formatter.write_dl([(n.ljust(width), _first_line(self.commands[n])) for n in names])
        _write_options(self, ctx, formatter)


class Command(TyperCommand):
    """One command's help."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        (example,) = (each[self.name] for each in EXAMPLES.values() if self.name in each)
        with formatter.section("Example"):  # Not wrapped, so that it can be pasted.
            formatter.write(f"  stratnet {self.name} {example}".rstrip() + "\n")
        _write_options(self, ctx, formatter)


def _first_line(command: Any) -> str:
    return str(command.help).partition("\n")[0]


def _write_options(command: Any, ctx: Any, formatter: Any) -> None:
    topics: dict[str, list[tuple[str, str]]] = {topic: [] for topic in _TOPICS}
    for each in command.get_params(ctx):
        topic = getattr(each, "rich_help_panel", None) or f"{each.param_type_name.title()}s"
        name, text = each.get_help_record(ctx)
        topics.setdefault(topic, []).append((each.metavar if topic == "Arguments" else name, text))
    for topic, rows in topics.items():
        if rows:
            with formatter.section(topic):
                formatter.write_dl(rows)
