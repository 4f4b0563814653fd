import bz2
import codecs
import gzip
import json
import lzma
import os

import pytest

from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.files import (
    MAX_LINE_CHARS,
    TextFile,
    atomic_path,
    atomic_write,
    read_json,
    read_lines,
)

LINES = ["Où est le cœur ?", "", "a\u2028b\x0cc", "fin"]
TEXT = "\n".join(LINES)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", TEXT.encode()),
        ("a.txt", (TEXT + "\n").encode("utf-8-sig")),
        ("a.txt", (TEXT + "\n").replace("\n", "\r\n").encode("utf-16")),
        ("a.txt", codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be")),
        ("a.txt", (TEXT + "\n").replace("\n", "\r").encode()),
        ("a.txt.gz", gzip.compress(TEXT.encode(), mtime=0)),
        ("a.txt.bz2", bz2.compress(TEXT.encode())),
        ("A.TXT.XZ", lzma.compress(TEXT.encode())),
    ],
    ids=range(8),
)
def test_ordinary_files_give_the_same_lines(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert list(read_lines(tmp_path / name)) == LINES


@pytest.mark.parametrize(("data", "lines"), [(b"", []), (b"\n", [""]), (b"\n\na", ["", "", "a"])])
def test_tiny_files(tmp_path, data, lines):
    (tmp_path / "a").write_bytes(data)
    assert list(read_lines(tmp_path / "a")) == lines


def test_a_stray_carriage_return_does_not_shift_the_lines(tmp_path):
    (tmp_path / "a").write_bytes(b"one\rx\ntwo\r\nthree\ry")
    assert list(read_lines(tmp_path / "a")) == ["one\rx", "two", "three\ry"]


def test_json_may_be_one_long_line_as_the_vocabularies_of_opus_mt_are(tmp_path):
    ids = {f"▁piece{index}": index for index in range(58_101)}
    (tmp_path / "vocab.json").write_text(json.dumps(ids), encoding="utf-8-sig")
    assert read_json(tmp_path / "vocab.json") == ids


def test_an_open_descriptor_is_written_to_and_not_replaced(tmp_path):
    with open(tmp_path / "log", "a") as log:
        print("old", file=log, flush=True)
        with atomic_write(f"/dev/fd/{log.fileno()}") as stream:
            stream.write("new")
    assert (tmp_path / "log").read_text() == "old\nnew"


def test_another_encoding_must_be_named(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes("one\ntwo\ncœur\n".encode("cp1252"))
    with pytest.raises(PivotcompError, match=r"a\.txt, line 3: .*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, "CP1252")) == ["one", "two", "cœur"]
    with pytest.raises(UsageError, match="unknown encoding"):
        list(read_lines(path, "klingon"))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a", b"ok\n" + b"x" * (MAX_LINE_CHARS + 1), "line 2: longer than"),
        ("a", "no mark".encode("utf-16-le"), "line 1: holds a NUL"),
        ("a.gz", b"plain", "cannot read"),
        ("a.xz", lzma.compress(b"text" * 99)[:-20], "cannot read"),
    ],
    ids=range(4),
)
def test_bad_files_name_their_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(PivotcompError, match=cause):
        list(read_lines(tmp_path / name))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyError), atomic_write(path) as stream:
        stream.write("new")
        raise KeyError
    assert (os.listdir(tmp_path), path.read_text()) == (["out.txt"], "old")


def test_a_write_keeps_links_and_permissions(tmp_path):
    path, link = tmp_path / "out.txt", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with atomic_write(link) as stream:
        stream.write("new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_folder_replaces_another_whole(tmp_path):
    for name in ("old", "new"):
        with atomic_path(tmp_path / "pack") as folder:
            folder.mkdir()
            (folder / name).touch()
    assert (os.listdir(tmp_path), os.listdir(tmp_path / "pack")) == (["pack"], ["new"])


@pytest.mark.parametrize("tolerant", [False, True])
def test_a_large_file_whose_lines_end_in_cr_alone_is_read_whole(tmp_path, tolerant):
    lines = [f"{number} {'word ' * 10}" for number in range(30_000)]
    (tmp_path / "a").write_bytes("\r".join(lines).encode())
    assert [line.text for line in TextFile(tmp_path / "a", tolerant=tolerant)] == lines
