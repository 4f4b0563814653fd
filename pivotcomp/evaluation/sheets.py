"""Reads a filled-in rating sheet, however a spreadsheet saved it."""

import contextlib
import csv
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from pivotcomp.errors import PivotcompError
from pivotcomp.evaluation.study import Study
from pivotcomp.files import StrPath, display_name, read_lines

LOWEST, HIGHEST = 1, 5

# One rater's grades, by the entry's id and the criterion.
Ratings = dict[tuple[str, str], float]


def read_sheet(path: StrPath, study: Study, encoding: str = "utf-8") -> Ratings:
    """The ratings in a sheet. Rows and columns may be in any order, and cells may be empty."""
    ratings: Ratings = {}
    seen = set()
    for place, cells in _rows(path, ["id", *study.criteria], encoding):
        name = cells["id"].lower()
        if name not in study.entries:
            raise PivotcompError(f"{place}: the id {cells['id']!r} is not in this study's key")
        if name in seen:
            raise PivotcompError(f"{place}: {name} comes twice; give one sheet for each rater")
        seen.add(name)
        for criterion in study.criteria:
            if cells[criterion]:
                ratings[name, criterion] = _rating(cells[criterion], f"{place}: {criterion}")
    if not ratings:
        raise PivotcompError(f"{display_name(path)}: holds no ratings")
    return ratings


def _rows(path: StrPath, wanted: list[str], encoding: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Where each row below the header is, and its `wanted` cells, if any is filled."""
    name = display_name(path)
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise PivotcompError(f"{name}: a workbook; save the sheet as CSV")
    lines = list(read_lines(path, encoding))
    start, delimiter, header = _find_header(lines, wanted, name)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=delimiter != "\t")
    try:
        for row in reader:
            place = f"{name}, line {start + reader.line_num}"
            cells = [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise PivotcompError(
                    f"{place}: more cells than headings; quote a text or a decimal that holds "
                    f"{delimiter!r}, and give a column of notes a heading"
                )
            found = dict(zip(header, cells, strict=False))
            chosen = {column: found.get(column, "") for column in wanted}
            if any(chosen.values()):
                yield place, chosen
    except csv.Error as error:
        raise PivotcompError(f"{name}, line {start + reader.line_num}: {error}") from None


def _find_header(lines: list[str], wanted: list[str], name: str) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter that splits it, and its headings."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            header = [cell.strip().strip('"').strip().lower() for cell in line.split(delimiter)]
            if not set(wanted) <= set(header):
                continue
            if twice := [column for column in wanted if header.count(column) > 1]:
                raise PivotcompError(f"{name}, line {number}: two columns are called {twice[0]}")
            return number, delimiter, header
    raise PivotcompError(f"{name}: no row has the headings {', '.join(wanted)}")


def _rating(cell: str, place: str) -> float:
    # On a scale of 1 to 5, a comma can only be a decimal point.
    number = unicodedata.normalize("NFKC", cell).removeprefix("'").replace(",", ".")
    with contextlib.suppress(ValueError):
        if LOWEST <= float(number) <= HIGHEST:
            return float(number)
    raise PivotcompError(f"{place} is {cell!r}, not a number from {LOWEST} to {HIGHEST}")
