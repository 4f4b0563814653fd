"""The job's files, on a disk or in a bucket."""

import contextlib
import hashlib
import io
import json
import os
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
            system = _system(pattern)
            entries = [system.info(pattern)] if system.isfile(pattern) else []
            entries = entries or system.glob(pattern, detail=True).values()
            names = [entry["name"] for entry in entries if system.isfile(entry["name"])]
        if not names:
            raise PivotcompError(f"{pattern}: no file matches; for a folder, add /*")
        found.update(map(system.unstrip_protocol, names) if "://" in pattern else names)
    return sorted(found)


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

    def holds(self, path: str) -> bool:
        """Whether a name from `find_files` is inside it."""
        return path.startswith(f"{self.path}/")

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
        path = f"{self}/{name}"
        with _reporting(path, "write"):
            if not self._is_local:
                self._system.pipe_file(path, text.encode())
                return
            os.makedirs(os.path.dirname(path), exist_ok=True)
            temporary = f"{self}/.{uuid.uuid4().hex}{_UNFINISHED}"
            try:
                with open(temporary, "wb") as stream:
                    stream.write(text.encode())
                    stream.flush()
                    os.fsync(stream.fileno())
                os.replace(temporary, path)
            finally:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(temporary)

    def remove_unfinished(self) -> None:
        """Deletes what a killed run was writing."""
        for name in self.names():
            if name.startswith(".") and name.endswith(_UNFINISHED):
                with _reporting(f"{self}/{name}", "delete"):
                    self._system.rm_file(f"{self}/{name}")
