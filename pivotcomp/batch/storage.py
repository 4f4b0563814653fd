"""The job's files, on a disk or in a bucket."""

import contextlib
import glob
import hashlib
import io
import json
import os
import re
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

import fsspec

from pivotcomp.errors import PivotcompError, UsageError, first_line
from pivotcomp.files import TextFile

_BUCKET = "gs://"
_UNFINISHED = ".partial"


def _system(path: str) -> Any:
    if "://" in path and not path.startswith(_BUCKET):
        raise UsageError(f"{path}: a path must be local, or start with {_BUCKET}")
    return fsspec.filesystem("gs" if path.startswith(_BUCKET) else "file")


@contextlib.contextmanager
def _reporting(path: str, action: str) -> Iterator[None]:
    try:
        yield
    except PivotcompError:
        raise
    except Exception as error:  # A bucket's errors have no common base class.
        raise PivotcompError(f"{path}: cannot {action} it: {first_line(error)}") from None


def find_files(patterns: Sequence[str]) -> list[str]:
    """The files that match, in order of name, each once. A file's own name is no pattern."""
    found: set[str] = set()
    for pattern in patterns:
        with _reporting(pattern, "list"):
            names = _in_bucket(pattern) if "://" in pattern else _on_disk(pattern)
        if not names:
            raise PivotcompError(f"{pattern}: no file matches; for a folder, add /*")
        found.update(names)
    return sorted(found)


def _on_disk(pattern: str) -> list[str]:
    """As a shell would match it: no hidden files."""
    pattern = os.path.expanduser(pattern)
    names = [pattern] if os.path.isfile(pattern) else glob.glob(pattern, recursive=True)
    return [os.path.abspath(name) for name in names if not os.path.isdir(name)]


def _in_bucket(pattern: str) -> list[str]:
    system = _system(pattern)
    if system.isfile(pattern):
        return [pattern]
    entries = system.glob(pattern, detail=True).items()
    return [system.unstrip_protocol(name) for name, entry in entries if entry["type"] == "file"]


def digest(path: str) -> str:
    """The SHA-256 of a file."""
    with _reporting(path, "read"), _open(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def text_file(path: str, encoding: str) -> TextFile:
    """A file whose bad lines are marked, and do not stop its reading."""
    return TextFile(path, encoding, tolerant=True, open_bytes=lambda: _open(path))


def _open(path: str) -> io.BufferedReader:
    return io.BufferedReader(_system(path).open(path, "rb"))


class Folder:
    """The output. Each file appears whole or not at all."""

    def __init__(self, path: str) -> None:
        self._is_local = not path.startswith(_BUCKET)
        self._system = _system(path)
        self.path = (
            os.path.abspath(os.path.expanduser(path)) if self._is_local else path.rstrip("/")
        )

    def __str__(self) -> str:
        return self.path

    def has(self, name: str) -> bool:
        with _reporting(f"{self}/{name}", "find"):
            return bool(self._system.exists(f"{self}/{name}"))

    def names(self) -> set[str]:
        """Of what it holds; none if it is not there yet."""
        with _reporting(self.path, "list"), contextlib.suppress(FileNotFoundError):
            self._system.invalidate_cache()
            return {name.rpartition("/")[2] for name in self._system.ls(self.path, detail=False)}
        return set()

    def read_json(self, name: str) -> Any:
        with _reporting(f"{self}/{name}", "read"):
            return json.loads(self._system.cat_file(f"{self}/{name}"))

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, json.dumps(value, indent=2) + "\n")

    def write(self, name: str, text: str) -> None:
        """An upload is atomic by itself. On a disk, the bytes are there before the name is."""
        path, data = f"{self}/{name}", text.encode(errors="backslashreplace")  # as JSON would
        with _reporting(path, "write"):
            if not self._is_local:
                self._system.pipe_file(path, data)
                return
            os.makedirs(os.path.dirname(path), exist_ok=True)
            temporary = f"{self}/.{uuid.uuid4().hex}{_UNFINISHED}"
            try:
                with open(temporary, "wb") as stream:
                    stream.write(data)
                    stream.flush()
                    os.fsync(stream.fileno())
                os.replace(temporary, path)
            finally:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(temporary)

    def remove_unfinished(self) -> None:
        """Deletes what a killed run was writing."""
        for name in self.names():
            if re.fullmatch(rf"\.[0-9a-f]{{32}}\{_UNFINISHED}", name):
                with _reporting(f"{self}/{name}", "delete"):
                    self._system.rm_file(f"{self}/{name}")
