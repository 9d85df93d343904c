import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag

import stratnet as sn


def classroom(ties, **attributes):
    ids = list("abcd")
    frame = pd.DataFrame(ties, ids, ids)
    actors = pd.DataFrame(attributes, ids)
    groups = "table" if "table" in attributes else None
    return sn.Network.from_pandas(frame, actors=actors, fixed_tie=11, groups=groups)


FIRST = [[0, 1, np.nan, 0], [1, 0, 11, 0], [np.nan] * 4, [1, 0, 0, 0]]
SECOND = [[0, 0.5, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]]


def test_networks_stand_side_by_side_with_all_that_is_known_of_them():
    x, y = classroom(SECOND, table=list("ppqq")), classroom(FIRST, sex=list("fmfm"))
    both = sn.pool({"x": x, "y": y})
    assert both.labels.tolist() == [f"{name}:{actor}" for name in "xy" for actor in "abcd"]
    for part in ("ties", "unknown", "fixed"):
        expected = block_diag(getattr(x, part).toarray(), getattr(y, part).toarray())
        assert expected.any()
        assert (getattr(both, part).toarray() == expected).all()
        assert getattr(both, part).dtype == getattr(x, part).dtype
    assert both.groups.tolist() == [0, 0, 1, 1, 2, 2, 2, 2]
    assert both.labels[~both.answered].tolist() == ["y:c"]
    assert both.column("network").tolist() == list("xxxxyyyy")
    assert both.codes("sex").tolist() == [-1, -1, -1, -1, 0, 1, 0, 1]


def test_an_attribute_called_network_is_kept():
    pooled = sn.pool({"x": classroom(SECOND, network=list("ppqq"))})
    assert pooled.attributes.to_dict("list") == {"network": [*"ppqq"], "network_": [*"xxxx"]}


def test_clashes_are_refused():
    plain = classroom(SECOND)
    with pytest.raises(sn.InputError, match="without a colon"):
        sn.pool({"x:y": plain, "x": relabelled(plain)})
    with pytest.raises(sn.InputError, match="No network"):
        sn.pool({})


def relabelled(network):
    return sn.Network.from_matrix(network.ties, "y:" + network.labels)
