"""Reads the user's own word alignments: a line of `0-0 1-2 ...` for each line of the bitext."""

import array
import itertools
from collections.abc import Iterator

import numpy as np
import regex

from pivotcomp.errors import PivotcompError
from pivotcomp.files import read_lines
from pivotcomp.text import tidy
from pivotcomp.tightening.tokens import tokenize
from pivotcomp.training.bitext import bitext_files

_LINK = regex.compile(r"([0-9]{1,9})[-p?]([0-9]{1,9})")


def read_pharaoh(path: str, bitext: str, encoding: str) -> np.ndarray:
    """[links, 2] positions in the corpora of the bitext's first and second column.

    The file counts blank-separated words from 0. Where a word is several tokens, its link goes
    to all of them but the punctuation.
    """
    links, starts = array.array("q"), [1, 1]
    rows = itertools.zip_longest(_rows(bitext, encoding), read_lines(path, encoding))
    for number, (pair, line) in enumerate(rows, 1):
        place = f"{path}, line {number}"
        if pair is None and line.strip():
            raise PivotcompError(f"{place}: {bitext} has only {number - 1} lines")
        if pair is None or not all(pair):
            continue
        if line is None:
            raise PivotcompError(f"{place}: the file ends, but {bitext} goes on")
        (first, starts[0]), (second, starts[1]) = map(_positions, pair, starts)
        for field in line.split():
            if not (link := _LINK.fullmatch(field)):
                raise PivotcompError(f"{place}: expected links such as 0-1, not {field[:40]!r}")
            if int(link[1]) >= len(first) or int(link[2]) >= len(second):
                raise PivotcompError(
                    f"{place}: {field} is outside a pair of {len(first)} and {len(second)} words; "
                    "links count blank-separated words from 0, the first column first"
                )
            for both in itertools.product(first[int(link[1])], second[int(link[2])]):
                links.extend(both)
    return np.array(links, np.int64).reshape(-1, 2)


def _rows(bitext: str, encoding: str) -> Iterator[tuple[str, str]]:
    """A pair for every line, even those that `read_bitext` passes over."""
    files = [read_lines(path, encoding) for path in bitext_files(bitext)]
    for lines in itertools.zip_longest(*files, fillvalue=""):
        first, second, *_ = lines if len(lines) == 2 else [*lines[0].split("\t"), ""]
        yield tidy(first), tidy(second)


def _positions(sentence: str, start: int) -> tuple[list[list[int]], int]:
    """The token positions of each blank-separated word, and where the next sentence starts."""
    positions = []
    for word in sentence.split():
        tokens = list(enumerate(tokenize(word), start))
        lettered = [i for i, token in tokens if any(map(str.isalnum, token))]
        positions.append(lettered or [i for i, _ in tokens])
        start += len(tokens)
    return positions, start + 1
