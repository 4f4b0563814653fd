"""The user's own pairs: a phrase, and what to write in its place."""

from typing import NamedTuple

from pivotcomp.errors import PivotcompError
from pivotcomp.files import StrPath, display_name
from pivotcomp.tightening.rows import Row, read_rows

_HEADINGS = {"phrase", "long", "from", "source", "original", "term", "long form", "full form"}
_HEADINGS |= {"word", "wort", "mot"}
_NEW_HEADINGS = {"replacement", "short", "short form", "to", "target", "abbreviation", "paraphrase"}


class Pair(NamedTuple):
    """As the user wrote it."""

    phrase: str
    replacement: str


def read_pairs(path: StrPath) -> list[Pair]:
    """The pairs of a two-column file. Rows that begin `# `, and a header, are passed over."""
    name, rows, width = display_name(path), _rows(path), 2
    old, new = 0, 1
    filled = [(number, cells) for number, cells in rows if len(cells) > 1]
    header = [cell.lower() for cell in filled[0][1]] if filled else [""]
    olds, news = ([i for i, x in enumerate(header) if x in h] for h in (_HEADINGS, _NEW_HEADINGS))
    if olds and (olds[0] == 0 or news):
        old, new = olds[0], news[0] if news else 1
        # What stands above a header is a title, and a header may name a column of notes.
        width, rows = len(filled[0][1]), [row for row in rows if row[0] > filled[0][0]]
    for number, cells in rows:
        if not (max(old, new) < len(cells) <= width and cells[old] and cells[new]):
            raise PivotcompError(
                f"{name}, line {number}: expected a phrase and its replacement, with a tab, comma "
                f"or semicolon between, but found {sum(map(bool, cells))} filled cells; a title "
                "or a column of notes needs a header row that begins with `phrase`"
            )
    if not rows:
        raise PivotcompError(f"{name}: holds no pairs")
    return [Pair(cells[old], cells[new]) for _, cells in rows]


def _rows(path: StrPath) -> list[Row]:
    """Without comments, and without the columns that are empty throughout."""
    try:
        rows = [row for row in read_rows(path) if not row[1][0].startswith("# ")]
    except PivotcompError as error:
        # --encoding is that of the text to shorten, so it would not help here.
        raise PivotcompError(str(error).partition(", or name its encoding")[0]) from None
    used = sorted({i for _, cells in rows for i, cell in enumerate(cells) if cell})
    return [(number, [cells[i] for i in used if i < len(cells)]) for number, cells in rows]
