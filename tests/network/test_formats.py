import pytest

from stratnet.network.building import build
from stratnet.network.formats import READERS, sniff


@pytest.mark.parametrize(
    ("name", "layer", "actors", "ties"),
    [
        ("formats/SAMPSON.DAT", "SAMPLK1", 18, 55),
        ("formats/PADGETT.DAT", "PADGM", 16, 40),
        ("formats/Freeman*.dl", None, 48, 695),
        ("formats/HighTech.paj", 1, 21, 190),
        ("formats/Krackhardt_*.paj", 2, 21, 102),
        ("formats/LazegaLawyers.gexf", "advice", 71, 892),
        ("formats/out.moreno*", None, 70, 366),
        ("formats/polblogs.gml", None, 1490, 19021),
        ("formats/polblogs.mtx", None, 1490, 19022),
        ("tricky/arcslist.net", None, 4, 3),
        ("tricky/two_relations.net", "friend", 3, 2),
    ],
)
def test_real_files_have_their_published_sizes(shared, name, layer, actors, ties):
    text = next((shared / "data").glob(name)).read_text("utf-8-sig")
    network = build(READERS[sniff(text[:2000])](text), layer=layer)
    assert (len(network), network.ties.nnz) == (actors, ties)
