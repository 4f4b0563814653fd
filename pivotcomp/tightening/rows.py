"""Rows of cells, as people and spreadsheets save them."""

import csv
from collections.abc import Sequence
from pathlib import Path

from pivotcomp.errors import PivotcompError
from pivotcomp.files import StrPath, display_name, read_lines
from pivotcomp.text import tidy

Row = tuple[int, list[str]]

_DELIMITERS = "\t;,|"


def read_rows(path: StrPath, encoding: str = "utf-8") -> list[Row]:
    """Each row that is not blank: its line number, and its cells up to the last that is filled.

    The delimiter is the one that splits the most rows; a tab wins a tie.
    """
    name = display_name(path)
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise PivotcompError(f"{name}: a workbook; save the sheet as CSV")
    lines = [f"{line}\n" for line in read_lines(path, encoding)]
    readings = [_split(lines, delimiter, name) for delimiter in _DELIMITERS]
    return max(readings, key=lambda rows: sum(len(cells) > 1 for _, cells in rows))


def _split(lines: Sequence[str], delimiter: str, name: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows = []
    try:
        for row in reader:
            cells = [tidy(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise PivotcompError(f"{name}, line {reader.line_num}: {error}") from None
    return rows
