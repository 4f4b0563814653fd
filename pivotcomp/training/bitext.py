"""Streaming sentence pairs from the user's files."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.files import read_lines
from pivotcomp.text import tidy

Pair = tuple[str, str]


def bitext_files(spec: str) -> list[Path]:
    """The one tab-separated file, or the two aligned files, that `FILE` or `FILE,FILE` names."""
    names = [spec] if Path(spec).is_file() else spec.split(",")
    if len(names) > 2:
        raise UsageError(f"{spec}: name one tab-separated file, or two aligned files with a comma")
    paths = [Path(name.strip()).expanduser() for name in names]
    for path in paths:
        if not path.is_file():
            cause = "not a regular file" if path.exists() else "no such file"
            raise PivotcompError(f"{path}: {cause}")
    return paths


def read_bitext(spec: str, encoding: str = "utf-8") -> Iterator[Pair]:
    """Tidied pairs. Those with an empty side are passed over."""
    paths = bitext_files(spec)
    rows = _columns(paths[0], encoding) if len(paths) == 1 else _aligned(*paths, encoding=encoding)
    for first, second in rows:
        pair = tidy(first), tidy(second)
        if all(pair):
            yield pair


def _columns(path: Path, encoding: str) -> Iterator[Pair]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        fields = line.split("\t")
        if len(fields) < 2 or any(field.strip() for field in fields[2:]):
            raise PivotcompError(
                f"{path}, line {number}: expected a sentence, a tab and its translation, "
                f"but found {len(fields) - 1} tabs"
            )
        yield fields[0], fields[1]


def _aligned(*paths: Path, encoding: str) -> Iterator[Pair]:
    counts, unmatched = [0, 0], False
    for first, second in itertools.zip_longest(*(read_lines(path, encoding) for path in paths)):
        counts[0] += first is not None
        counts[1] += second is not None
        if first is not None and second is not None:
            yield first, second
        elif (first or second or "").strip():
            unmatched = True
    if unmatched:
        raise PivotcompError(
            f"misaligned bitext: {paths[0]} has {counts[0]} lines, but {paths[1]} has {counts[1]}"
        )
