"""The user's own pairs: a phrase, and what to write in its place."""

from typing import NamedTuple

from pivotcomp.errors import PivotcompError
from pivotcomp.files import StrPath, display_name
from pivotcomp.tightening.rows import read_rows

_HEADINGS = {"phrase", "long", "from", "source", "original", "term", "long form", "full form"}


class Pair(NamedTuple):
    """As the user wrote it."""

    phrase: str
    replacement: str


def read_pairs(path: StrPath, encoding: str = "utf-8") -> list[Pair]:
    """The pairs of a two-column file. Comments after `#`, and a header, are passed over."""
    name = display_name(path)
    rows = [row for row in read_rows(path, encoding) if not row[1][0].startswith("#")]
    filled = [(number, cells) for number, cells in rows if len(cells) > 1]
    if filled and filled[0][1][0].lower() in _HEADINGS:
        # What stands above a header is a title, and a header may name a column of notes.
        width, rows = len(filled[0][1]), [row for row in rows if row[0] > filled[0][0]]
    else:
        width = 2
    for number, cells in rows:
        if not (2 <= len(cells) <= width and all(cells[:2])):
            raise PivotcompError(
                f"{name}, line {number}: expected a phrase and its replacement, with a tab, comma "
                f"or semicolon between, but found {sum(map(bool, cells))} filled cells"
            )
    if not rows:
        raise PivotcompError(f"{name}: holds no pairs")
    return [Pair(cells[0], cells[1]) for _, cells in rows]
