"""Write a result as one HTML file that needs nothing else."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from stratnet import __version__
from stratnet.core.errors import InputError
from stratnet.core.results import Result
from stratnet.io.output import PathLike, write_text
from stratnet.report.pages.blocks import Page, Picture, Text
from stratnet.report.pages.details import with_details


def write_report(result: object, path: PathLike) -> Path:
    """Write a result's report as one HTML file.

    The file works offline, and the same result gives the same bytes.

    Parameters
    ----------
    result : object
        The result of an analysis, such as a fit or a simulation.
    path : path
        The file to write. Its folder is made if need be.

    Returns
    -------
    Path

    Raises
    ------
    InputError
        If the result has no report, or the file cannot be written.

    Examples
    --------
    >>> sn.write_report(sn.infer(sn.datasets.sampson()), "monks.html").name
    'monks.html'
    """
    return write_text(path, render(_page_for(result)))


def render(page: Page) -> str:
    """Return a page as HTML. All its text is escaped."""
    blocks = (block for section in page.sections.values() for block in section)
    networks = any(isinstance(block, Picture) and block.explorer for block in blocks)
    return _template().render(page=page, networks=networks, version=__version__)


def _page_for(result: object) -> Page:
    if not isinstance(result, Result) or not find_spec(
        module := f"stratnet.report.pages.{result.topic}"
    ):
        raise InputError(
            f"There is no report for a {type(result).__name__}. "
            "Pass the result of an analysis, such as stratnet.infer(network)."
        )
    return with_details(import_module(module).page(result), result)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("stratnet.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["block"] = lambda each: Text(each) if isinstance(each, str) else each
    return environment.get_template("page.html")
