"""Read a network from a file. ``io`` finds the raw layers, and ``building`` makes them ties."""

from pathlib import Path
from typing import Any

from stratnet.io.output import PathLike
from stratnet.io.reading import read_listed, read_source
from stratnet.io.roles import Columns
from stratnet.io.source import Source
from stratnet.io.tables import TableLike, naming
from stratnet.io.windows import Span, in_windows
from stratnet.network.building import LayerChoice, Rules
from stratnet.network.network import Network, build
from stratnet.network.surveys import Codes


def read(
    path: TableLike,
    *,
    actors: TableLike | None = None,
    format: str | None = None,
    columns: Columns = None,
    encoding: str | None = None,
    header: bool | None = None,
    day_first: bool | None = None,
    data: PathLike | None = None,
    layer: LayerChoice = None,
    weights: str = "auto",
    threshold: float | None = None,
    undirected: bool = False,
    groups: str | None = None,
    missing: Codes = None,
    fixed_absent: Codes = None,
    fixed_tie: Codes = None,
    window: Span | None = None,
    min_count: int | None = None,
) -> Network:
    """Return the network in a file, a DataFrame or a data set.

    The content decides how a file is read, not its name. Loops, repeats and negative values are
    dropped, and ``origin.notes`` says so.

    Parameters
    ----------
    path : path or DataFrame
        An edge list, log, matrix or nomination sheet; a file of another network program; or
        ``dataset:NAME``.
    actors : path or DataFrame, optional
        A table of the actors: the roster, labels for a bare matrix, and attributes.
    format : str, optional
        For content that could be read in two ways: ``edges``, ``matrix``, ``nominations``,
        ``dl``, ``pajek``, ``graphml``, ``gexf``, ``gml``, ``mtx`` or ``konect``.
    columns : str or mapping, optional
        The column of each role, by header or by position from 1: ``"source=from,target=2"`` or
        ``{"source": "from", "target": 2}``. The other roles are ``value``, ``layer``, ``wave``,
        ``time``, ``group``, ``attribute`` and ``direction``. Columns not named are unused.
    encoding : str, optional
        The text's encoding, such as ``cp1250``. The default is to detect it.
    header : bool, optional
        Whether a list of ties starts with a header, where its content cannot tell.
    day_first : bool, optional
        Whether a date such as 01/02/2024 starts with the day.
    data : path, optional
        A folder that holds the files of the Medici and bank data sets.
    layer : str, int or a list of them, optional
        A layer's name, its number from 1, or several to merge by their largest value.
    weights : str
        ``auto`` keeps values that all lie in [0, 1] as strengths, and otherwise acts as
        ``binary``, which makes any positive value 1. ``scale`` divides by the largest.
    threshold : float, optional
        Values of at least this become 1, and the rest are not ties.
    undirected : bool
        Read each tie as mutual.
    groups : str, optional
        The attribute within whose values actors can choose each other.
    missing : number or list of numbers, optional
        The values that mean unknown. Blank and NA cells are unknown already.
    fixed_absent : number or list of numbers, optional
        The values that mean that a tie is impossible.
    fixed_tie : number or list of numbers, optional
        The values that mean that a tie is present, and not by choice.
    window : str, number or timedelta, optional
        Cut a log into windows, of which ``layer`` chooses: ``"6h"``, ``"30d"``, ``"2w"``,
        ``"3mo"``, or a number in the units of its times. :func:`stratnet.read_waves` gives all.
    min_count : int, optional
        The contacts in a log, or in the window, that a tie needs.

    Returns
    -------
    Network

    Raises
    ------
    InputError
        If the file cannot be read, could be read in two ways, or has fewer than three actors.
    LimitError
        If the file or the network is past a limit of size.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("advice.csv").write_text("from,to,rating\\nAnn,Bo,5\\nBo,Cy,2\\nCy,Ann,4\\n")
    >>> sn.read("advice.csv", threshold=4)
    <Network of 3 actors and 2 ties>
    """
    return build(*opened(**locals()))


def opened(path: TableLike, *, window: Span | None = None, **options: Any) -> tuple[Source, Rules]:
    """Return a file's layers and the rules that make them ties, for the options of ``read``."""
    rules = Rules(**{name: options.pop(name) for name in Rules._fields if name in options})
    timed = window is not None or rules.min_count is not None
    source = read_source(path, valued=rules.need_values, timed=timed, **options)
    with naming(path):
        return source if window is None else in_windows(source, window), rules


def read_roster(path: Path) -> Network:
    """Return the empty network among the actors that a file lists."""
    return build(read_listed(path))
