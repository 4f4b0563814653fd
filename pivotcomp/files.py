"""The one text reader and the one atomic writer."""

import bz2
import contextlib
import gzip
import json
import lzma
import os
import shutil
import sys
import uuid
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, TextIO

import webencodings

from pivotcomp.errors import PivotcompError, UsageError, first_line

StrPath = str | os.PathLike[str]

STANDARD_STREAM = "-"
MAX_LINE_CHARS = 1_000_000

_CHUNK_BYTES = 1 << 16
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def display_name(path: StrPath) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """Streams the lines of a text file, without their line ends.

    `-` is standard input, and .gz, .bz2 and .xz files are unpacked. A byte order mark wins over
    `encoding`. A line ends at LF or CRLF, and at CR only in a file that has no LF: corpora hold
    stray CRs, which must not shift their lines.
    """
    name = display_name(path)
    if webencodings.lookup(encoding) is None:
        raise UsageError(f"unknown encoding {encoding!r}; try utf-8, utf-16, cp1252 or latin1")
    number, pending = 1, ""
    try:
        with _open_binary(path) as stream:
            chunks = iter(lambda: stream.readline(_CHUNK_BYTES), b"")
            texts, _ = webencodings.iter_decode(chunks, encoding, errors="strict")
            for text in texts:
                *lines, pending = (pending + text).split("\n")
                for line in lines:
                    yield _checked(line.rstrip("\r"), name, number)
                    number += 1
                _checked(pending, name, number)
    except UnicodeDecodeError as error:
        raise PivotcompError(
            f"{name}, line {number}: not valid {error.encoding} text; "
            "save it as UTF-8, or name its encoding with --encoding"
        ) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise PivotcompError(f"{name}: cannot read it: {first_line(error)}") from None
    if pending:
        yield from pending.removesuffix("\r").split("\r", -1 if number == 1 else 0)


def _open_binary(path: StrPath) -> contextlib.AbstractContextManager[IO[bytes]]:
    if path == STANDARD_STREAM:
        return contextlib.nullcontext(sys.stdin.buffer)
    return _OPENERS.get(Path(path).suffix.lower(), open)(path, "rb")


def _checked(line: str, name: str, number: int) -> str:
    if len(line) > MAX_LINE_CHARS:
        raise PivotcompError(f"{name}, line {number}: longer than {MAX_LINE_CHARS:,} characters")
    if "\0" in line:
        raise PivotcompError(
            f"{name}, line {number}: holds a NUL character, so it is not text, "
            "or it is UTF-16 and needs --encoding utf-16"
        )
    return line


def read_json(path: StrPath) -> dict[str, Any]:
    """The JSON object in a file."""
    try:
        value = json.loads(Path(path).read_bytes())
    except json.JSONDecodeError as error:
        raise PivotcompError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None
    except (OSError, UnicodeDecodeError, RecursionError) as error:
        raise PivotcompError(f"{path}: cannot read it: {first_line(error)}") from None
    if not isinstance(value, dict):
        raise PivotcompError(f"{path}: expected a JSON object")
    return value


@contextlib.contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """A temporary name for a file or folder, which becomes `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{uuid.uuid4().hex[:12]}.tmp{target.suffix}")
    try:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        if temporary.is_dir() and target.is_dir():
            # A folder cannot replace another in one step, so the old one is deleted last.
            old = target.rename(temporary.with_suffix(".old"))
            temporary.rename(target)
            shutil.rmtree(old)
        else:
            temporary.replace(target)
    except OSError as error:
        raise PivotcompError(f"{os.fspath(path)}: cannot write it: {first_line(error)}") from None
    finally:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        elif temporary.exists():
            temporary.unlink()


@contextlib.contextmanager
def atomic_write(path: StrPath) -> Iterator[TextIO]:
    """A UTF-8 stream to a file that appears whole or not at all. `-` is standard output."""
    if path == STANDARD_STREAM:
        yield sys.stdout
    elif Path(path).is_dir():
        raise PivotcompError(f"{os.fspath(path)}: cannot write it: it is a folder")
    elif _is_stream(Path(path)):
        with open(path, "a", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        with atomic_path(path) as name, name.open("w", encoding="utf-8", newline="") as stream:
            yield stream


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor, which a rename would replace."""
    return path.exists() and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")))


def write_json(path: StrPath, value: dict[str, Any]) -> None:
    """Writes an object for people to read too."""
    with atomic_write(path) as stream:
        print(json.dumps(value, indent=2, ensure_ascii=False), file=stream)
