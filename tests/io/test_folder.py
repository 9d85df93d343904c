import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
from faults import CAN_FORK, broken, contents, killed, visible

from stratnet import InputError
from stratnet.io import replacing
from stratnet.io.folder import OutputFolder

OLD, NEW = {"a.csv": "Annika 1", "b.csv": "Annika 2"}, {"b.csv": "A01 3", "c.csv": "A01 4"}


def run(path, files, command="infer", inputs=(), **terms):
    with OutputFolder(path, files, inputs, command=command, **terms).writing({}) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def tables(path):
    return {name: data.decode() for name, data in contents(path).items() if name != "run.json"}


def refused(path, words, files=NEW, **terms):
    before = contents(path)
    with pytest.raises(InputError, match=words) as error:
        OutputFolder(path, files, **{"command": "infer", **terms})
    assert contents(path) == before
    return str(error.value)


def test_only_overwrite_replaces_another_commands_results_and_never_an_input(tmp_path):
    run(tmp_path, OLD | {"d.csv": "stale"}, "stability")
    (tmp_path / "notes.txt").write_text("mine")
    refused(tmp_path, "another command, stability.*overwrite=True")
    refused(tmp_path, "overwrite an input", inputs=[tmp_path / "b.csv"], overwrite=True)
    refused(tmp_path, "overwrite an input", inputs=[tmp_path], overwrite=True)
    run(tmp_path, NEW, inputs=[tmp_path / "a.csv"], overwrite=True)
    assert tables(tmp_path) == NEW | {"a.csv": OLD["a.csv"], "notes.txt": "mine"}


def test_an_edited_result_is_replaced_only_on_request(tmp_path):
    run(tmp_path, OLD)
    (tmp_path / "b.csv").write_text("mine")
    refused(tmp_path, r"b\.csv would be overwritten, and it was edited.*overwrite=True")
    run(tmp_path, NEW, overwrite=True)
    assert tables(tmp_path) == NEW


@pytest.mark.parametrize(
    "text",
    [
        b"\xff\x00notes",
        b"",
        b"[1]",
        b'{"outputs": {}}',
        b'{"command": "infer", "outputs": []}',
        b'{"format_version": 1, "version": "3", "command": "infer", "outputs": {"x": "x.png"}}',
    ],
)
def test_someone_elses_record_is_refused(text, tmp_path):
    (tmp_path / "run.json").write_bytes(text)
    refused(tmp_path, "stratnet did not write it.*overwrite=True")
    run(tmp_path, NEW, overwrite=True)


def test_a_newer_record_is_refused_even_with_overwrite(tmp_path):
    run(tmp_path, OLD)
    record = json.loads((tmp_path / "run.json").read_text("utf-8"))
    (tmp_path / "run.json").write_text(json.dumps(record | {"format_version": 99}))
    refused(tmp_path, "newer stratnet", overwrite=True)


@pytest.mark.parametrize("name", [*OLD, "run.json"])
def test_a_file_open_in_excel_is_named_and_nothing_changes(name, tmp_path, monkeypatch):
    def locking(function):
        def call(*paths, **keywords):
            if tmp_path / name in map(Path, paths):
                raise PermissionError(13, "The file is being used by another process")
            return function(*paths, **keywords)

        return call

    run(tmp_path, OLD)
    before, checked = contents(tmp_path), OutputFolder(tmp_path, NEW, command="infer")
    with monkeypatch.context() as patch:
        for function in ("replace", "rename", "unlink"):
            patch.setattr(os, function, locking(getattr(os, function)))
        refused(tmp_path, f"{name}: it is open")
        with pytest.raises(InputError, match=f"{name}: it is open"), checked.writing({}) as draft:
            (draft / "b.csv").write_text("new")
    assert contents(tmp_path) == before
    run(tmp_path, NEW)
    assert tables(tmp_path) == NEW


@pytest.mark.parametrize("pseudonyms", [False, True])
@pytest.mark.parametrize("fault", ["once", "lasting", "kill"])
def test_a_fault_at_any_step_leaves_the_old_results_or_the_new(fault, pseudonyms, tmp_path):
    if fault == "kill" and not CAN_FORK:
        pytest.skip("needs fork")
    for at in count(1):
        run(out := tmp_path / str(at), OLD)
        if fault == "kill":
            struck = killed(lambda out=out: run(out, NEW, pseudonyms=pseudonyms), at)
        else:
            with broken(at, lasting=fault == "lasting") as tried:
                try:
                    run(out, NEW, pseudonyms=pseudonyms)
                except InputError as error:
                    if fault == "once" and "Cannot finish" not in str(error):
                        assert {name: (out / name).read_text("utf-8") for name in OLD} == OLD
            struck = len(tried) >= at
        shown = {name: data.decode() for name, data in visible(out).items()}
        record = shown.pop("run.json", "")
        assert shown.items() <= OLD.items() or shown.items() <= NEW.items()
        assert not record or shown in (OLD, NEW)
        assert "pseudonyms" not in record or "Annika" not in str(contents(out))
        OutputFolder(out, command="infer", pseudonyms=pseudonyms)
        assert tables(out) in (OLD, NEW)
        if not struck:
            break
    assert at > 15
    assert tables(out) == NEW


@pytest.mark.skipif(not CAN_FORK, reason="needs fork")
def test_recovery_survives_a_second_kill_and_a_file_added_since(tmp_path):
    for again in range(1, 14):
        run(out := tmp_path / str(again), OLD)
        with broken(0) as tried:
            run(out, OLD)
        last_move = len(tried) - tried[::-1].index("replace")
        assert killed(lambda out=out: run(out, NEW), last_move)
        assert not (out / "run.json").exists()
        (out / "a.csv").write_text("mine")
        killed(lambda out=out: OutputFolder(out, command="infer"), again)
        OutputFolder(out, command="infer")
        assert tables(out)["a.csv"] == "mine"
        assert sorted(tables(out).values()) == [*OLD.values(), "mine"]


def test_a_live_process_keeps_others_out_until_it_is_killed(tmp_path, monkeypatch):
    code = (
        "import sys; from stratnet.io.folder import OutputFolder\n"
        "with OutputFolder(sys.argv[1], command='infer').writing({}) as draft:\n"
        "    (draft / 'a.csv').write_text('Annika'); print(flush=True); input()"
    )
    monkeypatch.setattr(replacing, "_PATIENCE_SECONDS", 0.3)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match="Another run is writing"):
            run(tmp_path, NEW)
        assert list(tmp_path.glob(".part-*/new/a.csv"))
        other.kill()
    monkeypatch.undo()
    run(tmp_path, NEW, pseudonyms=True)
    assert tables(tmp_path) == NEW


def test_runs_at_the_same_time_do_not_mix(tmp_path):
    runs = [dict.fromkeys(["a.csv", "b.csv", f"{n}.csv"], str(n)) for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda files: run(tmp_path, files), runs))
    assert tables(tmp_path) in runs


def test_pseudonyms_clear_the_leftovers_of_a_kill_and_allow_the_systems_files(tmp_path):
    run(tmp_path, OLD)
    (tmp_path / ".part-k3_x9abq").mkdir()
    for name in (".part-k3_x9abq/a.csv", ".0123456789abcdef.part"):
        (tmp_path / name).write_text("Annika")
    (tmp_path / ".DS_Store").write_text("icons")
    run(tmp_path, NEW, pseudonyms=True)
    assert tables(tmp_path) == NEW | {".DS_Store": "icons"}
    refused(tmp_path, "would put real names in it")


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("name", ["a.csv", "Annika.txt", ".Annika", "Annika/x", "runs.sqlite"])
def test_pseudonyms_refuse_whatever_would_stay(name, overwrite, tmp_path):
    run(tmp_path, OLD)
    (file := tmp_path / name).parent.mkdir(exist_ok=True)
    file.write_text("Annika, edited")
    message = refused(tmp_path, "safe to hand over", pseudonyms=True, overwrite=overwrite)
    assert "Annika" not in message.replace(str(tmp_path), "")
