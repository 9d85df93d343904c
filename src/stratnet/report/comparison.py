"""Population fits side by side."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.headers import spare, with_intervals
from stratnet.core.prose import some
from stratnet.inference.population.result import Population
from stratnet.io.output import PathLike, write_text
from stratnet.io.spelling import csv_text
from stratnet.report.text.population import approximation, conditions, level, personal_motives
from stratnet.report.text.population_time import ties

_NUMBERS = ["coefficient", "low", "high"]
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Fits side by side. Print it, show it in a notebook, or export it."""

    estimates: pd.DataFrame
    """By ``term``: each fit's ``coefficient``, and the ``low`` and ``high`` of its interval."""
    facts: pd.DataFrame
    """For each fit: its model, size, convergence and goodness of fit."""
    notes: tuple[str, ...]
    """What a reader of the table needs to know."""

    def to_frame(self) -> pd.DataFrame:
        """Return the estimates and then the facts, in columns ``NAME, NAME_low, NAME_high``."""
        blocks, headers = [], with_intervals(self.facts.columns, ())
        for name, facts in self.facts.items():
            block = pd.concat([self.estimates[name].astype(object), facts.to_frame("coefficient")])
            blocks.append(block.set_axis(headers[str(name)], axis=1))
        return pd.concat(blocks, axis=1).rename_axis("term")

    def to_csv(self, path: PathLike | None = None) -> str:
        """Return :meth:`to_frame` as CSV, in which no name can run as a formula.

        Parameters
        ----------
        path : path, optional
            A file to write it to as well.

        Returns
        -------
        str

        Examples
        --------
        >>> fit = sn.population(sn.datasets.sampson(), terms=["edges", "mutual"])
        >>> sn.compare({"monks": fit}).to_csv().splitlines()[0]
        'term,monks,monks_low,monks_high'
        """
        return _kept(csv_text(self.to_frame().map(_positional, na_action="ignore")), path)

    def to_latex(self, path: PathLike | None = None) -> str:
        r"""Return a ``tabular`` that needs no package, with each interval under its estimate.

        Parameters
        ----------
        path : path, optional
            A file to write it to as well.

        Returns
        -------
        str

        Examples
        --------
        >>> fit = sn.population(sn.datasets.sampson(), terms=["edges", "mutual"])
        >>> print(sn.compare({"R&D": fit}).to_latex().splitlines()[2])
        {} & R\&D \\
        """
        names = list(self.facts.columns)
        lines = [rf"\begin{{tabular}}{{l{'c' * len(names)}}}", r"\hline"]
        lines += [_latex_row("", names), r"\hline"]
        for term, row in self.estimates.iterrows():
            cells = [_cell(*row[name]) for name in names]
            for label, parts in zip((term, ""), zip(*cells, strict=True), strict=True):
                lines.append(_latex_row(label, parts, numbers=True))
        lines += [r"\hline", *(_latex_row(k, list(row)) for k, row in self.facts.iterrows())]
        lines += [r"\hline", r"\end{tabular}", ""]
        lines.append(rf"{{\footnotesize {' '.join(self.notes).translate(_LATEX)}\par}}")
        return _kept("\n".join([*lines, ""]), path)

    def _shown(self) -> pd.DataFrame:
        cells = {
            name: [" ".join(_cell(*row)).strip() for row in self.estimates[name].to_numpy()]
            for name in self.facts
        }
        return pd.concat([pd.DataFrame(cells, list(self.estimates.index)), self.facts])

    def __repr__(self) -> str:
        return "\n".join([self._shown().to_string(), "", *self.notes])

    def _repr_html_(self) -> str:
        return f"{self._shown().to_html()}\n<p>{escape(' '.join(self.notes))}</p>"


def compare(fits: Sequence[Population] | Mapping[str, Population]) -> Comparison:
    """Set population fits side by side, with their sizes, intervals, convergence and fit.

    The choice model gives log-odds of being chosen, and ergm's MPLE log-odds of a tie. If both
    are present they never share a row: the MPLE's terms are marked ``(MPLE)``.

    Parameters
    ----------
    fits : list of Population, or mapping of str to Population
        Results of :func:`population`. Those in a list are named ``Fit 1``, ``Fit 2`` and so on.

    Returns
    -------
    Comparison
        The table, which prints and has ``to_frame``, ``to_csv`` and ``to_latex``.

    Raises
    ------
    InputError
        If there is no fit, or something else is among them.

    Examples
    --------
    >>> monks = sn.datasets.sampson()
    >>> fits = [sn.population(monks, terms=terms) for terms in ("edges", "edges,mutual")]
    >>> sn.compare(fits).facts.loc["Ties"].tolist()
    [88, 88]
    """
    named = _named(fits)
    mixed = len({fit.settings.ergm for fit in named.values()}) > 1
    tables = {name: _estimates(fit, mixed) for name, fit in named.items()}
    ranks = {
        term: (fit.settings.ergm, term not in fit.motives.index, term not in conditions(fit))
        for name, fit in named.items()
        for term in tables[name].index
    }
    estimates = pd.concat(tables, axis=1).reindex(sorted(ranks, key=ranks.__getitem__))
    facts = pd.DataFrame({name: _facts(fit) for name, fit in named.items()}, dtype=object)
    facts = facts.rename(index=spare(facts.index, estimates.index))
    return Comparison(estimates.rename_axis("term"), facts[facts.ne("").any(axis=1)], _notes(named))


def _named(fits: object) -> dict[str, Population]:
    if isinstance(fits, list | tuple):
        fits = {f"Fit {place}": fit for place, fit in enumerate(fits, 1)}
    if not isinstance(fits, Mapping) or not fits:
        raise InputError("Give a list of population fits, or a dict of them by name.")
    for name, fit in fits.items():
        if not isinstance(fit, Population):
            raise InputError(
                f"{name} is not a population fit. Compare results of stratnet.population."
            )
    if len(named := {str(name): fit for name, fit in fits.items()}) < len(fits):
        raise InputError("Two fits have the same name. Give each its own.")
    return named


def _estimates(fit: Population, mixed: bool) -> pd.DataFrame:
    table = fit.terms[_NUMBERS].astype(float).dropna(subset="coefficient")
    return table.rename(index="{} (MPLE)".format) if mixed and fit.settings.ergm else table


def _facts(fit: Population) -> dict[str, object]:
    sampling, settings = fit.sampling, fit.settings
    model = "MPLE" if settings.ergm else "choice, shared" if settings.shared else "choice"
    verdicts = {"fitted": "yes", "unconverged": "no"}
    return {
        "Model": ", ".join([model, *_data(fit)]),
        "Actors (N)": len(fit.network),
        "Ties": ties(fit),
        "Intervals": level(fit).removesuffix(" interval"),
        "People differ in": _differ(fit),
        "Converged": verdicts.get(fit.verdict, f"no estimate ({fit.verdict})"),
        "Largest R-hat": round(sampling.r_hat, 3) if sampling else "",
        "Least effective size": f"{sampling.ess:.0f}" if sampling else "",
        "Likelihood": "approximate" if approximation(fit) else "",
        "Goodness of fit": _goodness(fit),
    }


def _data(fit: Population) -> list[str]:
    settings = fit.settings
    kinds = {
        f"{settings.waves} waves": settings.previous,
        "log": settings.log,
        "undirected": settings.undirected,
    }
    return [kind for kind, applies in kinds.items() if applies]


def _differ(fit: Population) -> str:
    if fit.verdict != "fitted" or fit.settings.shared or fit.motives.empty:
        return ""
    return some(personal_motives(fit)) or "no clear evidence"


def _goodness(fit: Population) -> str:
    if (check := fit.goodness) is None:
        return "not checked"
    return "fits" if check.fits else f"misses {len(check.missed)} of {len(check.table)}"


def _notes(fits: Mapping[str, Population]) -> tuple[str, ...]:
    models = {fit.settings.ergm for fit in fits.values()}
    notes = []
    if False in models:
        notes.append("The choice model's motives and covariates are in log-odds of being chosen.")
        notes.append("R-hat and the effective size are the worst among those terms.")
    if True in models:
        notes.append("The MPLE's terms are in log-odds of a tie, given all other ties.")
    if len(models) > 1:
        notes.append("The two scales cannot be compared, so their terms have separate rows.")
    if len({fit.settings.undirected for fit in fits.values()}) > 1:
        notes.append("Undirected closure counts common neighbours, and directed closure triads.")
    for name, fit in fits.items():
        if fit.verdict == "unconverged":
            notes.append(f"{name} did not converge, so its numbers are provisional.")
        if fit.goodness is not None and not fit.goodness.fits:
            notes.append(f"{name}: {' '.join(fit.goodness.findings())}")
    return tuple(notes)


def _cell(value: float, low: float, high: float) -> tuple[str, str]:
    """Return an estimate and its interval to two decimals, or more if the interval is narrow."""
    if np.isnan(value):
        return "", ""
    decimals = max(2, 1 - int(np.floor(np.log10(high - low)))) if high > low else 2
    return f"{value:.{decimals}f}", f"({low:.{decimals}f}, {high:.{decimals}f})"


def _positional(value: object) -> object:
    """Spell a number without an exponent, so that a negative one is not taken for a formula."""
    return np.format_float_positional(value, trim="-") if isinstance(value, float) else str(value)


def _latex_row(label: object, cells: Sequence[object], numbers: bool = False) -> str:
    """The braces keep a label that starts with ``[`` or ``*`` from joining the line break."""
    shown = [f"${cell}$" if numbers and cell else str(cell).translate(_LATEX) for cell in cells]
    return " & ".join([f"{{{str(label).translate(_LATEX)}}}", *shown]) + r" \\"


def _kept(text: str, path: PathLike | None) -> str:
    if path is not None:
        write_text(path, text)
    return text
