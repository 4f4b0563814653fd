"""The paper's oracle study: people rate substitutions in context, and the approved are used."""

import collections
import contextlib
import csv
import hashlib
import math
import re
import statistics
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TextIO

import scipy.stats

from pivotcomp.errors import PivotcompError
from pivotcomp.files import StrPath, display_name
from pivotcomp.tightening.paraphraser import Paraphraser, Substitution
from pivotcomp.tightening.rows import read_rows
from pivotcomp.tightening.table import Paraphrase

CRITERIA = ("meaning", "grammar")
SCORES = ("monolingual", "bilingual")
LOWEST, GOOD, HIGHEST = 1, 4, 5

# A cell begins with the text, or after a semicolon in it where that is the locale's separator.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-=+@＝＋－＠])""")

# By a candidate's id and a criterion, each rater's grade.
Ratings = Mapping[tuple[str, str], Sequence[float]]


class Candidate(NamedTuple):
    """A substitution in a sentence, and its pair's scores unless it is the user's own."""

    sentence: str
    substitution: Substitution
    scores: Paraphrase | None


def find_candidates(sentences: Sequence[str], paraphraser: Paraphraser) -> dict[str, Candidate]:
    """By id. An id is a digest of the sentence and the change, so the study needs no key."""
    found = {}
    for sentence in sentences:
        for arc, scores in paraphraser.unguarded(sentence):
            digest = hashlib.sha256(repr((sentence, *arc[:3])).encode()).hexdigest()
            found[f"p{digest[:10]}"] = Candidate(sentence, arc, scores)
    return found


def write_sheet(candidates: Mapping[str, Candidate], stream: TextIO) -> None:
    """CSV that hides the scores. Its byte order mark tells Excel that it is UTF-8."""
    stream.write("\ufeff")
    writer = csv.writer(stream)
    writer.writerow(["id", "phrase", "paraphrase", "sentence", *CRITERIA])
    for name, (sentence, (start, end, text, _), _) in candidates.items():
        shown = f"{sentence[:start]}[{text}]{sentence[end:]}"
        cells = map(_as_text, (sentence[start:end], text, shown))
        writer.writerow([name, *cells, *("" for _ in CRITERIA)])


def _as_text(text: str) -> str:
    """Puts an apostrophe before what a spreadsheet would take for a formula, number or date."""
    safe = _FORMULA.sub("'", text)
    return f"'{safe}" if safe == text and not any(map(str.isalpha, text)) else safe


def read_ratings(
    sheets: Sequence[StrPath], candidates: Mapping[str, Candidate], encoding: str = "utf-8"
) -> Ratings:
    """The grades in one sheet for each rater. Rows and columns may be in any order."""
    ratings = collections.defaultdict(list)
    for path in sheets:
        seen, graded = set(), False
        for place, cells in _records(path, encoding):
            name = cells["id"].lower()
            if name not in candidates:
                raise PivotcompError(
                    f"{place}: the id {cells['id']!r} is not a substitution in these sentences; "
                    "give the sentences, tables and threshold that the sheet was exported with"
                )
            if name in seen:
                raise PivotcompError(f"{place}: {name} comes twice; give one sheet for each rater")
            seen.add(name)
            for criterion in filter(cells.get, CRITERIA):
                ratings[name, criterion].append(_grade(cells[criterion], f"{place}: {criterion}"))
                graded = True
        if not graded:
            raise PivotcompError(f"{display_name(path)}: holds no ratings")
    return dict(ratings)


def _records(path: StrPath, encoding: str) -> Iterator[tuple[str, dict[str, str]]]:
    name, wanted = display_name(path), ("id", *CRITERIA)
    rows = iter(read_rows(path, encoding))
    headers = ([cell.lower() for cell in cells] for _, cells in rows)
    header = next((cells for cells in headers if set(wanted) <= set(cells)), None)
    if header is None:
        raise PivotcompError(f"{name}: no row has the headings {', '.join(wanted)}")
    if twice := [column for column in wanted if header.count(column) > 1]:
        raise PivotcompError(f"{name}: two columns are called {twice[0]}")
    for number, cells in rows:
        if len(cells) > len(header):
            raise PivotcompError(
                f"{name}, line {number}: more cells than headings; quote a text or a decimal "
                "that holds the separator, and give a column of notes a heading"
            )
        found = dict(zip(header, cells, strict=False))
        if any(map(found.get, wanted)):
            yield f"{name}, line {number}", {column: found.get(column, "") for column in wanted}


def _grade(cell: str, place: str) -> float:
    # On a scale of 1 to 5, a comma can only be a decimal point.
    number = unicodedata.normalize("NFKC", cell).removeprefix("'").replace(",", ".")
    with contextlib.suppress(ValueError):
        if LOWEST <= float(number) <= HIGHEST:
            return float(number)
    raise PivotcompError(f"{place} is {cell!r}, not a number from {LOWEST} to {HIGHEST}")


def approved_substitutions(
    candidates: Mapping[str, Candidate], ratings: Ratings
) -> dict[str, list[Substitution]]:
    """By sentence, those rated on both criteria and given less than GOOD by nobody."""
    approved = collections.defaultdict(list)
    for name, candidate in candidates.items():
        if all(min(ratings.get((name, criterion), [0])) >= GOOD for criterion in CRITERIA):
            approved[candidate.sentence].append(candidate.substitution)
    return dict(approved)


def kendall_tau(
    candidates: Mapping[str, Candidate], ratings: Ratings, score: str, criterion: str
) -> float | None:
    """Tau-b of a score against the raters' mean, or None if either does not vary."""
    pairs = [
        (getattr(candidate.scores, score), statistics.fmean(ratings[name, criterion]))
        for name, candidate in candidates.items()
        if candidate.scores and (name, criterion) in ratings
    ]
    tau = scipy.stats.kendalltau(*zip(*pairs, strict=True)).statistic if pairs[1:] else math.nan
    return None if math.isnan(tau) else float(tau)
