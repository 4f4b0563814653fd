"""Pipes and signals, in a process of their own. No model is needed."""

import select
import signal
import subprocess
import sys

import pytest

PATIENCE = 60  # Only a failing test waits this long.

# A test run in the background hands down an ignored SIGINT, which a terminal would not.
MAIN = """import runpy, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
runpy.run_module("pivotcomp", run_name="__main__")"""


@pytest.fixture
def start():
    started = []

    def run(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", MAIN, "compress", "--rate", "1", *arguments]
        started.append(subprocess.Popen(command, bufsize=0, **pipes))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


def ask(process, text):
    process.stdin.write(text)
    assert select.select([process.stdout], [], [], PATIENCE)[0], "no answer"
    return process.stdout.read(1000)


@pytest.mark.parametrize(
    ("form", "text"),
    [("jsonl", b'{"text": "Hello."}\n'), ("text", b"Hel\nlo.\n\n"), ("markdown", b"Hello.\n\n")],
)
def test_a_pipe_is_answered_at_once_and_may_close(start, tmp_path, form, text):
    process = start("--as", form, "--report", tmp_path / "report.html")
    assert [ask(process, text), ask(process, text)] == [text, text]
    process.stdout.close()
    process.stdin.write(text)
    assert (process.wait(PATIENCE), process.stderr.read()) == (128 + signal.SIGPIPE, b"")
    assert list(tmp_path.iterdir()) == []


def test_an_interrupt_leaves_the_old_output(start, tmp_path):
    (tmp_path / "out").write_text("old")
    process = start("--as", "jsonl", "-o", tmp_path / "out", "--diff")
    assert b"missed" in ask(process, b'{"text": "<b>Hello</b>", "max_chars": 2}\n')
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 128 + signal.SIGINT
    assert b"Traceback" not in process.stderr.read()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_large_input_goes_in_batches_and_in_order(rewrite, fake, monkeypatch):
    sizes, compress = [], fake.compress_passages
    monkeypatch.setattr(fake, "compress_passages", lambda p: sizes.append(len(p)) or compress(p))
    text = "".join(f"{'just ' * (n > 2048)}line {n}\n" for n in range(1, 2600))
    assert rewrite("a.txt", text, "--max-words", 2) == text.replace("just ", "")
    assert sizes == [1024, 1024, 256, 256, 39]
