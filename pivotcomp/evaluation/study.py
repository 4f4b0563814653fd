"""Prepares a human study: a blind rating sheet, and the key that says which system wrote what."""

import csv
import dataclasses
import hashlib
import itertools
import json
import random
import re
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from pivotcomp.errors import PivotcompError
from pivotcomp.evaluation.prefix import matching_rate, word_prefixes
from pivotcomp.evaluation.sets import Item
from pivotcomp.files import StrPath, read_json

FORMAT_VERSION = 1

# A cell begins with the text, or after a semicolon in it where that is the locale's separator.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t]))(?=[\s"]*[-=+@＝＋－＠])""")


@dataclasses.dataclass(frozen=True)
class Entry:
    """A row of the sheet. Systems that wrote the same compression share one row."""

    sentence: int
    source: str
    compression: str
    systems: list[str]


@dataclasses.dataclass(frozen=True)
class Study:
    """What raters grade, the systems, and the entries by their id in the sheet's order."""

    criteria: list[str]
    systems: list[str]
    entries: dict[str, Entry]


def design_study(
    items: Sequence[Item],
    systems: Mapping[str, Sequence[str]],
    criteria: Sequence[str],
    sentences: int,
    seed: int,
) -> Study:
    """Samples sentences evenly over the domains, and shuffles all their compressions.

    As in the 2018 paper, two systems are added: `prefix`, at the first system's rate, and
    `reference`, drawn at random.
    """
    rng = random.Random(seed)
    sources = [item.source for item in items]
    rate = matching_rate(sources, next(iter(systems.values())))
    outputs = {**systems, "prefix": word_prefixes(sources, rate)}
    if all(any(item.references) for item in items):
        written = ([text for text in item.independent_references if text] for item in items)
        outputs["reference"] = [rng.choice(texts) for texts in written]
    entries = []
    for i in _sample(items, sentences, rng):
        for text in dict.fromkeys(texts[i] for texts in outputs.values()):
            authors = [name for name, texts in outputs.items() if texts[i] == text]
            entries.append(Entry(i, sources[i], text, authors))
    rng.shuffle(entries)
    # Ids carry a digest of the study, so that a sheet cannot be read with another study's key.
    digest = hashlib.sha256(repr(entries).encode()).hexdigest()[:5]
    ids = (f"s{digest}-{number:04}" for number in itertools.count(1))
    return Study(list(criteria), list(outputs), dict(zip(ids, entries, strict=False)))


def _sample(items: Sequence[Item], count: int, rng: random.Random) -> list[int]:
    domains: dict[str, list[int]] = {}
    for i in rng.sample(range(len(items)), len(items)):
        domains.setdefault(items[i].domain, []).append(i)
    rounds = itertools.zip_longest(*domains.values())
    return [i for turn in rounds for i in turn if i is not None][:count]


def write_sheet(study: Study, stream: TextIO) -> None:
    """CSV with empty cells for the ratings. Its byte order mark tells Excel that it is UTF-8."""
    stream.write("\ufeff")
    writer = csv.writer(stream)
    writer.writerow(["id", "source", "compression", *study.criteria])
    for name, entry in study.entries.items():
        texts = [_as_text(entry.source), _as_text(entry.compression)]
        writer.writerow([name, *texts, *("" for _ in study.criteria)])


def _as_text(text: str) -> str:
    """Puts an apostrophe before what a spreadsheet would take for a formula, number or date."""
    safe = _FORMULA.sub("'", text)
    return f"'{safe}" if safe == text and text and not any(map(str.isalpha, text)) else safe


def write_key(study: Study, stream: TextIO) -> None:
    key = {"version": FORMAT_VERSION, **dataclasses.asdict(study)}
    print(json.dumps(key, indent=2, ensure_ascii=False), file=stream)


def read_key(path: StrPath) -> Study:
    key = read_json(path)
    if key.get("version") != FORMAT_VERSION:
        raise PivotcompError(f"{path}: not a study's key in format version {FORMAT_VERSION}")
    try:
        entries = {name: _entry(fields) for name, fields in key["entries"].items()}
        return Study(list(map(str, key["criteria"])), list(map(str, key["systems"])), entries)
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise PivotcompError(f"{path}: the key is damaged; export the study again") from None


def _entry(fields: dict[str, Any]) -> Entry:
    source, compression = str(fields["source"]), str(fields["compression"])
    return Entry(int(fields["sentence"]), source, compression, list(fields["systems"]))
