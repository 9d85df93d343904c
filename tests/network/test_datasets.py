import shutil
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

import stratnet as sn
from stratnet.io import datasets


def test_built_in_sizes():
    networks = sn.datasets.sampson(), sn.read("dataset:coleman")
    assert [(len(each), each.ties.nnz) for each in networks] == [(18, 88), (73, 243)]


def test_layers(paper):
    read = partial(sn.read, "dataset:bank", data=paper)
    assert [read(layer=k).ties.nnz for k in (1, 2, None, "friend")] == [30, 51, 27, 20]


def test_download(paper, tmp_path, monkeypatch):
    shutil.copytree(paper, tmp_path / "Medici")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setattr(datasets, "ADDRESS", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("STRATNET_DATA", raising=False)
    try:
        assert sn.datasets.medici("marriage").ties.nnz == 20
        with pytest.raises(sn.InputError, match="STRATNET_DATA"):
            sn.datasets.bank()
    finally:
        server.shutdown()
        server.server_close()
