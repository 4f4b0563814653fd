"""The one text reader and the one atomic writer."""

import bz2
import codecs
import contextlib
import functools
import gzip
import io
import json
import lzma
import os
import select
import shutil
import sys
import uuid
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

import webencodings

from pivotcomp.errors import PivotcompError, UsageError, first_line

StrPath = str | os.PathLike[str]

STANDARD_STREAM = "-"
MAX_LINE_CHARS = 1_000_000

_CHUNK_BYTES = 1 << 16
_MARK = "\ufeff"
_PATIENCE_SECONDS = 0.05  # A busy writer refills a pipe sooner, so its batches stay full.
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_QUOTED_CHARS = 10_000  # of a bad line

# Bytes that do not decode become a lone surrogate, which no text holds, so their line is known.
_UNDECODED = "\udcff"
codecs.register_error("pivotcomp.mark", lambda error: (_UNDECODED, error.end))


def display_name(path: StrPath) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


class Line(NamedTuple):
    """A line, numbered from 1, and its line end as it came: empty if the file stops without one."""

    number: int
    text: str
    end: str
    fault: str = ""  # why it is no line of text, if its file is tolerant

    @property
    def raw(self) -> str:
        return self.text + self.end


class TextFile:
    """Streams the lines of a text file, and notes how it was saved.

    `-` is standard input, and .gz, .bz2 and .xz files are unpacked. A byte order mark wins over
    `encoding`. A line ends at LF or CRLF, and at CR only in a file that has no LF: corpora hold
    stray CRs, which must not shift their lines. In a `tolerant` file, a bad line is no error, but
    has a `fault`. `open_bytes` gives the file's bytes, if they are not on a disk.

    Attributes:
        codec: the file's encoding, once a line has been read.
        mark: its byte order mark as text, or nothing.
        before_waiting: is called whenever a pipe or a terminal has no more to read for now.
    """

    def __init__(
        self,
        path: StrPath,
        encoding: str = "utf-8",
        *,
        tolerant: bool = False,
        open_bytes: Callable[[], BinaryIO] | None = None,
    ) -> None:
        self._tolerant, self._open_bytes = (
            tolerant,
            open_bytes or functools.partial(open, path, "rb"),
        )
        self._encoding = webencodings.lookup(encoding)
        if self._encoding is None:
            raise UsageError(f"unknown encoding {encoding!r}; try utf-8, utf-16, cp1252 or latin1")
        self.path, self.name = path, display_name(path)
        self.codec: codecs.CodecInfo = self._encoding.codec_info
        self.mark = ""
        self.lines_read = self.chars_read = 0
        self.before_waiting: Callable[[], None] | None = None

    def __iter__(self) -> Iterator[Line]:
        self.lines_read = self.chars_read = 0
        pending, separator = "", "\n"
        for text in self._texts():
            pending += text
            if len(pending) > MAX_LINE_CHARS and not self.lines_read and "\n" not in pending:
                separator = "\r" if "\r" in pending[:MAX_LINE_CHARS] else separator
            *lines, pending = pending.split(separator)
            for line in lines:
                bare = line.rstrip("\r")
                yield self._line(bare, line[len(bare) :] + separator)
            if not self._tolerant:
                self._check(pending)
            pending = pending[: MAX_LINE_CHARS + 2]  # It stays too long, even without a CR.
        if not pending:
            return
        bare = pending.removesuffix("\r")
        *lines, last = [bare] if self.lines_read or len(bare) > MAX_LINE_CHARS else bare.split("\r")
        for line in lines:
            yield self._line(line, "\r")
        yield self._line(last, pending[len(bare) :])

    def error(self, number: int, cause: str) -> PivotcompError:
        """An error that names the file and the line."""
        return PivotcompError(f"{self.name}, line {number}: {cause}")

    def _line(self, text: str, end: str) -> Line:
        if fault := self._check(text):
            text = text[:_QUOTED_CHARS].replace(_UNDECODED, "\ufffd")
        self.lines_read += 1
        self.chars_read += len(text)
        return Line(self.lines_read, text, end, fault)

    def _check(self, text: str) -> str:
        if len(text) > MAX_LINE_CHARS:
            fault = f"longer than {MAX_LINE_CHARS:,} characters"
        elif "\0" in text:
            fault = (
                "holds a NUL character, so it is not text, "
                "or it is UTF-16 and needs --encoding utf-16"
            )
        elif _UNDECODED in text:
            fault = (
                f"not valid {self.codec.name} text; "
                "save it as UTF-8, or name its encoding with --encoding"
            )
        else:
            return ""
        if not self._tolerant:
            raise self.error(self.lines_read + 1, fault)
        return fault

    def _texts(self) -> Iterator[str]:
        with contextlib.ExitStack() as stack:
            with self._reading():
                stream = self._open(stack)
                head = stream.readline(len(codecs.BOM_UTF8))
            self.codec = webencodings.decode(head, self._encoding)[1].codec_info
            decode = self.codec.incrementaldecoder("pivotcomp.mark").decode
            first = decode(head)
            self.mark = _MARK if first.startswith(_MARK) else ""
            yield first.removeprefix(_MARK)
            while chunk := self._next_chunk(stream):
                yield decode(chunk)
            yield decode(b"", final=True)

    def _open(self, stack: contextlib.ExitStack) -> Any:
        if self.path == STANDARD_STREAM:
            return sys.stdin.buffer
        raw = stack.enter_context(self._open_bytes())
        unpack = _OPENERS.get(_suffix(self.path))
        return stack.enter_context(unpack(raw, "rb")) if unpack else raw

    def _next_chunk(self, stream: io.BufferedIOBase) -> bytes:
        if self.before_waiting and _would_wait(stream):
            self.before_waiting()
        with self._reading():
            return stream.read1(_CHUNK_BYTES)

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise PivotcompError(f"{self.name}: cannot read it: {first_line(error)}") from None


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """Streams the lines of a `TextFile`, without their line ends."""
    for line in TextFile(path, encoding):
        yield line.text


def plain_suffix(path: StrPath) -> str:
    """The extension in lower case, under that of any packing: `.md` for `NOTES.MD.gz`."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in _OPENERS else name).suffix


def _would_wait(stream: io.BufferedIOBase) -> bool:
    try:
        return not select.select([stream], [], [], _PATIENCE_SECONDS)[0]
    except (OSError, ValueError):  # It has no descriptor, so it is in memory.
        return False


def _suffix(path: StrPath) -> str:
    return Path(path).suffix.lower()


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
    except BrokenPipeError:  # Standard output was closed, which is no fault of this file.
        raise
    except OSError as error:
        raise PivotcompError(f"{os.fspath(path)}: cannot write it: {first_line(error)}") from None
    finally:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        elif temporary.exists():
            temporary.unlink()


@contextlib.contextmanager
def atomic_write(path: StrPath) -> Iterator[TextIO]:
    """A UTF-8 stream to a file that appears whole or not at all.

    `-` is standard output, and .gz, .bz2 and .xz files are packed.
    """
    if path == STANDARD_STREAM:
        yield sys.stdout
    elif Path(path).is_dir():
        raise PivotcompError(f"{os.fspath(path)}: cannot write it: it is a folder")
    elif _is_stream(Path(path)):
        with open(path, "a", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        opener = _OPENERS.get(_suffix(path), open)
        with atomic_path(path) as name, opener(name, "wt", encoding="utf-8", newline="") as stream:
            yield stream


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor, which a rename would replace."""
    return path.exists() and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")))


def write_json(path: StrPath, value: dict[str, Any]) -> None:
    """Writes an object for people to read too."""
    with atomic_write(path) as stream:
        print(json.dumps(value, indent=2, ensure_ascii=False), file=stream)
