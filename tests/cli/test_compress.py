import json
import os
import socket
import subprocess
import sys

import pytest

PACK = ("--model", "captions-en-fr")
LONG = "A man in a red jacket is riding a bicycle down a busy street in the rain."
LINES = [LONG, "", "  ***", "A dog.", "Incomprehensibilities" * 3]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "in.txt"
    path.write_bytes("".join(f"{line}\r\n" for line in LINES).encode("utf-8-sig"))
    return path


def test_a_line_in_gives_a_line_out(command, file):
    status, output, (warning, count) = command("compress", file, *PACK, "--max-chars", 50)
    first, *others = output.splitlines()
    assert status == 0 and first.startswith("A man") and len(first) <= 50 and others == LINES[1:]
    assert "in.txt, line 5: missed" in warning
    assert count.endswith("1 shortened, 1 fits, 2 skipped, 1 missed")


def test_json_strict_and_writing_over_the_input(command, file):
    options = "--max-chars", 50, "--json", "--strict", "--nbest", 2
    status, output, _ = command("compress", file, "-o", file, *PACK, *options)
    records = [json.loads(line) for line in file.read_text().splitlines()]
    assert (status, output, [record["source"] for record in records]) == (3, "", LINES)
    fields = "source text status unit budget length score pivots alternatives"
    assert " ".join(records[0]) == fields
    assert list(records[0]["pivots"][0]) == ["text", "weight"]
    assert [list(item) for item in records[0]["alternatives"]] == [["text", "score"]] * 2


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("", 2, "one of the arguments --rate"),
        ("--rate 75", 2, "above 0 and at most 1"),
        ("--rate half", 2, "--rate: invalid float value"),
        ("--max-chars 0", 2, "at least 1"),
        ("--max-chars 9 --unit words", 2, "the unit cannot be words"),
        ("--rate 0.5 --beam 0", 2, "beam must be a whole number from 1"),
        ("--rate 0.5 --pivot-rate 0.5", 2, "add --dual"),
        ("--rate 0.5 --lang English", 2, "unknown language 'English'"),
        (
            "--rate 0.5 --soft --backward google/flan-t5-small",
            2,
            "--soft needs a model with a length input",
        ),
        ("--rate 0.5 --model captions-en-fr --pivot de", 2, "into fr, not into de"),
        ("--rate 0.5 --model absent", 1, "absent: no such pack"),
        ("--rate 0.5 --forward /absent/folder", 1, "no such folder"),
        ("--rate 0.5 -o absent/out.txt", 1, "absent/out.txt: cannot write it"),
    ],
)
def test_bad_calls_get_one_line_and_no_output(command, file, options, status, cause):
    outcome, output, (line,) = command("compress", file, *options.split())
    assert (outcome, output) == (status, "") and cause in line


def test_bad_input_leaves_an_old_output_alone(command, file, tmp_path):
    (tmp_path / "bad.txt").write_bytes(b"ok\n" * 5000 + b"caf\xe9\n")
    before = file.read_bytes()
    for name, cause in ("absent.txt", "absent.txt: cannot read"), ("bad.txt", "bad.txt, line 5001"):
        status, _, (line,) = command("compress", tmp_path / name, "-o", file, *PACK, "--rate", 0.5)
        assert status == 1 and cause in line
    assert file.read_bytes() == before and len(os.listdir(tmp_path)) == 2


def test_input_in_another_language_gets_a_warning(command, tmp_path):
    (tmp_path / "in.txt").write_text("Un homme joue de la guitare dans la rue.\nOK\n")
    arguments = "compress", tmp_path / "in.txt", *PACK, "--max-chars", 99
    assert "looks like fr, not en; if it is, add --lang fr" in command(*arguments)[2][0]
    assert len(command(*arguments, "--lang", "FR")[2]) == 1


def run_python(*arguments, **environment):
    options = {"input": LONG, "capture_output": True, "text": True}
    return subprocess.run([sys.executable, *arguments], env=os.environ | environment, **options)


@pytest.mark.parametrize(
    "arguments",
    [
        "pivotcomp --version",
        "pivotcomp compress --help",
        "pivotcomp compress --rate 7",
        "pivotcomp compress --rate 0.5 --beam 0",
        "pivotcomp.train --help",
    ],
)
def test_help_and_wrong_calls_do_not_import_jax(arguments):
    imports = run_python("-X", "importtime", "-m", *arguments.split()).stderr
    assert "pivotcomp.errors" in imports and " jax" not in imports


def test_a_second_run_compiles_nothing(tmp_path):
    def cached_after(rate):
        arguments = "-m", "pivotcomp", "compress", *PACK, "--method=rewrite", "--rate", rate
        finished = run_python(
            *arguments, XDG_CACHE_HOME=str(tmp_path), JAX_COMPILATION_CACHE_DIR=""
        )
        assert finished.stderr == "pivotcomp: 1 shortened, 0 fits, 0 skipped, 0 missed\n"
        return {path.name: path.stat().st_mtime_ns for path in tmp_path.rglob("jit_*cache")}

    # The deeper cut goes first, as it may also need the wider second search.
    first = cached_after("0.6")
    assert any("search" in name for name in first) and cached_after("0.85") == first


def test_an_unreachable_hub_gets_one_line(tmp_path):
    with socket.socket() as closed:  # bound but not listening, so it refuses connections
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "no_proxy": "*"}
        arguments = "-m", "pivotcomp", "compress", "--rate", "0.5"
        finished = run_python(*arguments, HF_HUB_CACHE=str(tmp_path), **hub)
    (line,) = finished.stderr.splitlines()
    assert finished.returncode == 1 and "cannot download" in line and "--forward" in line
