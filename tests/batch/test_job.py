"""The batch job. `--method prefix` needs no translator, and its results are easy to foresee."""

import errno
import gzip
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from pivotcomp.decode import main

DECODE = [sys.executable, "-m", "pivotcomp.decode"]
PREFIX = ["--method=prefix", "--max-words=2"]


def records(folder):
    paths = sorted(folder.glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


@pytest.fixture
def corpus(tmp_path):
    lines = [f"line {number} goes on" for number in range(23)]
    random.Random(0).shuffle(lines)
    lines[4:7] = "", "fits", "4096"
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_bytes("\r\n".join(lines[:13]).encode("utf-16"))
    (tmp_path / "in" / "b.txt").write_bytes(b"")
    (tmp_path / "in" / "c.txt.gz").write_bytes(gzip.compress("\n".join([*lines[13:], ""]).encode()))
    return lines


@pytest.fixture
def decode(command, tmp_path):
    def run(*options):
        places = f"--input={tmp_path}/in/*", f"--output={tmp_path}/out", "--shard-lines=5"
        status, _, messages = command(*places, *PREFIX, *options, entry=main)
        return status, messages[-1]

    return run


def test_shards_hold_what_compress_prints_in_order(decode, corpus, command, tmp_path):
    assert decode() == (0, "pivotcomp: 20 shortened, 1 fits, 2 skipped, 0 missed, 0 error")
    (tmp_path / "all.txt").write_text("\n".join(corpus))
    printed = command("compress", tmp_path / "all.txt", *PREFIX, "--json")[1]
    assert records(tmp_path / "out") == [json.loads(line) for line in printed.splitlines()]
    stored = manifest(tmp_path / "out")
    assert (stored["complete"], stored["shards"], stored["counts"]["fits"]) == (True, 5, 1)
    assert stored["options"]["max_words"] == 2


def test_a_rerun_does_only_the_missing_shards(decode, corpus, tmp_path):
    decode()
    before, kept = records(tmp_path / "out"), tmp_path / "out" / "part-00000.jsonl"
    inode = kept.stat().st_ino
    (tmp_path / "out" / "part-00001.jsonl").unlink()
    (tmp_path / "out" / "part-00004.jsonl").unlink()
    shutil.rmtree(tmp_path / "out" / "counts")
    assert decode("--batch-size=3", "--encoding=UTF-8")[1].startswith("pivotcomp: 20 shortened")
    assert records(tmp_path / "out") == before and kept.stat().st_ino == inode


def test_another_job_is_refused(decode, corpus, tmp_path):
    decode()
    before, file = records(tmp_path / "out"), tmp_path / "in" / "a.txt"
    assert "with --max-words 2, not 3" in decode("--max-words=3")[1]
    assert "with --shard-lines 5, not 6" in decode("--shard-lines=6")[1]
    file.write_bytes(file.read_bytes().replace(b"g\0", b"t\0", 1))
    assert "a.txt is not what" in decode()[1]
    (tmp_path / "in" / "d.txt").touch()
    assert "out holds a job on 3 input files, not 4" in decode()[1]
    (tmp_path / "out" / "manifest.json").unlink()
    assert "of no job" in decode()[1] and records(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("option", "status", "cause"),
    [
        ("--shard-lines=0", 2, "--shard-lines must be"),
        ("--input=/absent/*", 1, "no file matches"),
        ("--output=ftp://host/out", 2, "must be local, or start with gs://"),
        ("--output=/dev/null/out", 1, "/dev/null/out"),
        ("--hosts=2", 2, "together"),
        ("--encoding=klingon", 2, "unknown encoding"),
    ],
)
def test_a_bad_call_gets_one_line_and_claims_no_folder(
    decode, corpus, tmp_path, option, status, cause
):
    outcome, line = decode(option)
    assert outcome == status and cause in line and not (tmp_path / "out").exists()


def test_a_bad_line_gets_an_error_record(decode, tmp_path):
    (tmp_path / "in").mkdir()
    lines = [b"caf\xe9 au lait", b"one two three", b"a\0b", b"x " * 600_000, b"four five six"]
    (tmp_path / "in" / "a.txt").write_bytes(b"\n".join(lines))
    rows = [
        '{"id": 7, "text": "a b c", "max_words": 1}',
        "",
        "{",
        '{"text": "x y z", "lang": "fr"}',
    ]
    (tmp_path / "in" / "b.jsonl").write_text("\n".join(rows))
    assert decode("--strict")[0] == 3
    found = records(tmp_path / "out")
    assert [r["text"] for r in found if r["status"] != "error"] == ["one two", "four five", "a"]
    causes = ["not valid utf-8", "NUL", "longer than", "one JSON object", "language is fr"]
    errors = [r for r in found if r["status"] == "error"]
    assert all(cause in r["error"] for cause, r in zip(causes, errors, strict=True))
    assert [r["line"] for r in errors] == [1, 3, 4, 3, 4] and found[5]["id"] == 7
    assert [record["text"] for record in errors[3:]] == [None, "x y z"]


def test_a_full_disk_leaves_no_shard_that_looks_complete(decode, corpus, tmp_path, monkeypatch):
    room, fsync = iter(range(4)), os.fsync

    def filling(descriptor):
        if next(room, None) is None:
            os.ftruncate(descriptor, 10)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", filling)
        status, line = decode()
    assert status == 1 and "part-00001.jsonl: cannot write it: No space left" in line
    assert sorted(os.listdir(tmp_path / "out")) == ["counts", "manifest.json", "part-00000.jsonl"]
    assert not manifest(tmp_path / "out")["complete"]
    assert decode()[0] == 0 and [r["source"] for r in records(tmp_path / "out")] == corpus


def test_a_job_that_is_killed_five_times_ends_with_every_line_once(tmp_path):
    lines, rng, out = [f"line {n} goes on" for n in range(3000)], random.Random(1), tmp_path / "out"
    (tmp_path / "a.txt").write_text("\n".join(lines))
    job = [*DECODE, f"--input={tmp_path}/a.txt", f"--output={out}", "--shard-lines=10", *PREFIX]
    for _ in range(5):
        goal = len(list(out.glob("*.jsonl"))) + rng.randint(1, 10)
        with subprocess.Popen(job, stderr=subprocess.DEVNULL) as process:
            while len(list(out.glob("*.jsonl"))) < goal and process.poll() is None:
                time.sleep(rng.uniform(0, 0.004))
            process.kill()
        assert process.returncode == -signal.SIGKILL
    subprocess.run(job, check=True, capture_output=True)
    assert [record["source"] for record in records(out)] == lines
    assert manifest(out)["counts"]["shortened"] == len(lines) and not list(out.glob(".*"))


class Bucket(MemoryFileSystem):
    """Stands in for gcsfs, and names its files as that does."""

    protocol, store, pseudo_dirs, cachable = "gs", {}, [""], False

    @classmethod
    def _strip_protocol(cls, path):
        return path.removeprefix("gs://").rstrip("/")


def test_a_bucket_serves_as_input_and_output(command, monkeypatch):
    real = fsspec.filesystem
    monkeypatch.setattr(fsspec, "filesystem", lambda name: Bucket() if name == "gs" else real(name))
    Bucket().pipe_file("b/in/a.txt.gz", gzip.compress(b"one two three\nfour five six\n"))
    job = "--input=gs://b/in/*", "--output=gs://b/out/", "--shard-lines=1", *PREFIX
    assert command(*job, entry=main)[0] == 0
    assert json.loads(Bucket().cat_file("b/out/part-00001.jsonl"))["text"] == "four five"
    assert "0 of 2 shards to do" in command(*job, entry=main)[2][0]


def test_two_hosts_write_what_one_does(command, hosts, tmp_path):
    text = "A little boy in a blue shirt is {} on a sunny day.\n"
    (tmp_path / "a.txt").write_text("".join(map(text.format, ("running", "eating", "singing"))))
    options, out = ["--model=captions-en-fr", "--rate=0.75", "--batch-size=2"], tmp_path / "out"
    job = [*DECODE, f"--input={tmp_path}/a.txt", f"--output={out}", "--shard-lines=2", *options]
    (_, said), (_, silent) = (process.communicate() for process in hosts(job, 2))
    assert "2 of 2 shards to do, on 2 host" in said and "pivotcomp:" not in silent
    alone = command("compress", tmp_path / "a.txt", *options)[1].splitlines()
    assert [record["text"] for record in records(out)] == alone
    assert manifest(out)["counts"]["shortened"] == 3
    assert any(Path(os.environ["JAX_COMPILATION_CACHE_DIR"], "host-1").glob("jit_search*"))
    assert manifest(out)["model"]["translators"]["fr-en"]["sha256"]


def test_other_hosts_can_finish_a_job_even_if_one_has_no_work(decode, corpus, hosts, tmp_path):
    decode()
    (tmp_path / "out" / "part-00002.jsonl").unlink()
    job = [*DECODE, f"--input={tmp_path}/in/*", f"--output={tmp_path}/out", "--shard-lines=5"]
    assert [process.wait() for process in hosts([*job, *PREFIX], 2)] == [0, 0]
    assert [record["source"] for record in records(tmp_path / "out")] == corpus


def test_a_failure_on_one_host_ends_all(hosts, tmp_path):
    (tmp_path / "a.txt").write_text("one two three\n")
    (tmp_path / "b.txt.gz").write_text("not packed\n")
    for process in hosts(
        [*DECODE, f"--input={tmp_path}/*.*", f"--output={tmp_path}/o", *PREFIX], 2
    ):
        assert "host 1: " in process.communicate()[1] and process.returncode == 1


def test_a_pattern_matches_as_in_a_shell(command, tmp_path, monkeypatch):
    for name in "[x]/a.txt", "[x]/.hidden.txt", "[x]/out/b.txt", "x/a.txt":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    monkeypatch.chdir(tmp_path / "[x]")
    for _ in range(2):
        assert command("--input=**/*", "--output=out", *PREFIX, entry=main)[0] == 0
    assert [r["source"] for r in records(Path("out"))] == ["[x]/a.txt", "[x]/out/b.txt"]


def test_hosts_must_share_the_output(hosts, tmp_path):
    (tmp_path / "a.txt").write_text("one two three\nfour five six\n")
    job = [*DECODE, f"--input={tmp_path}/a.txt", "--shard-lines=1", *PREFIX]
    own_output = ["sh", "-c", f'exec "$@" --output={tmp_path}/$$', "sh"]
    for process in hosts([*own_output, *job], 2):
        assert "must share the output" in process.communicate()[1] and process.returncode == 1


def test_a_port_that_is_taken_gets_one_line(decode):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"--coordinator=127.0.0.1:{taken.getsockname()[1]}"
        status, line = decode(address, "--hosts=2", "--host-id=0")
    assert status == 1 and "cannot listen" in line
