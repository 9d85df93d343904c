"""The TMFG's definition, by brute force."""

from itertools import combinations


def assert_greedy(w, edges):
    """Replay the edges, and check that no step could have gained more."""
    start = set(edges[:6].ravel().tolist())
    faces = {frozenset(face) for face in combinations(start, 3)}
    waiting = set(range(len(w))) - start
    assert len(start) == 4
    for step in edges[6:].reshape(-1, 3, 2):
        face, (v,) = frozenset(step[:, 0].tolist()), set(step[:, 1].tolist())
        top = max(w[list(f)].sum(axis=0)[list(waiting)].max() for f in faces)
        assert w[v, list(face)].sum() >= top - 1e-12
        waiting.remove(v)
        faces.remove(face)
        faces |= {frozenset((*pair, v)) for pair in combinations(face, 2)}
    assert not waiting


def pairs(edges):
    return {frozenset(map(int, edge[:2])) for edge in edges}
