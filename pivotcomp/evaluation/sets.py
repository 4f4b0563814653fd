"""Reads evaluation sets, in three layouts, and the outputs that go with them."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.files import StrPath, display_name, read_lines

# ROUGE-L costs the product of two lengths, so a whole document on one line would never finish.
MAX_WORDS = 2000

_MOSS_LANGUAGES = {"english": "en", "french": "fr", "german": "de"}
_MOSS_SOURCES = "input.txt"
_MOSS_DOCUMENT_LINES = 20


@dataclasses.dataclass(frozen=True)
class Item:
    """A source sentence and the compressions that people wrote for it."""

    source: str
    references: tuple[str, ...] = ()
    lang: str = "en"
    domain: str = ""
    split: str = "test"
    id: str = ""

    @property
    def independent_references(self) -> tuple[str, ...]:
        """One reference for each writer: the fourth of MOSS's five is a copy of the first."""
        if self.id.startswith("moss-") and len(self.references) == 5:
            return self.references[:3] + self.references[4:]
        return self.references


@dataclasses.dataclass(frozen=True)
class EvaluationSet:
    """The sentences chosen from a file or folder, and where they stand in it."""

    items: list[Item]
    positions: list[int]
    total: int

    def read_outputs(self, path: StrPath, encoding: str = "utf-8") -> list[str]:
        """One output for each item, from a file with a line for each item, chosen or not."""
        lines = _read_sentences(path, encoding)
        if _has_count(lines, self.total):
            return [lines[position] for position in self.positions]
        if _has_count(lines, len(self.items)):
            return lines[: len(self.items)]
        wanted = f"{len(self.items)} sentences"
        if self.total != len(self.items):
            wanted += f" to score, out of {self.total}"
        raise PivotcompError(f"{display_name(path)}: {len(lines)} lines, but the set has {wanted}")


def read_set(
    path: StrPath,
    *,
    references: Sequence[StrPath] = (),
    split: str | None = None,
    lang: str | None = None,
    encoding: str = "utf-8",
) -> EvaluationSet:
    """Reads JSON lines, a folder of the MOSS release, or plain sources with `references`.

    `lang` chooses a language of MOSS, and is the language of sentences that do not name theirs.
    """
    items = _read_items(path, references, lang and _language_code(lang), encoding)
    splits = sorted({item.split for item in items if item.source})
    if not splits:
        raise PivotcompError(f"{display_name(path)}: holds no sentences")
    chosen = splits if split is None else [split.lower()]
    if chosen[0] not in splits:
        raise PivotcompError(
            f"{display_name(path)}: has no split {split!r}, only {', '.join(splits)}"
        )
    positions = [i for i, item in enumerate(items) if item.source and item.split in chosen]
    return EvaluationSet([items[i] for i in positions], positions, len(items))


def _read_items(
    path: StrPath, references: Sequence[StrPath], lang: str | None, encoding: str
) -> list[Item]:
    if Path(path).is_dir():
        items = _read_moss(Path(path), lang, encoding)
    else:
        lines = list(read_lines(path, encoding))
        if not _is_json(path, lines):
            return _plain_items(path, lines, references, lang or "en", encoding)
        items = [
            _json_item(line, f"{display_name(path)}, line {number}", lang or "en")
            for number, line in enumerate(lines, 1)
            if line.strip()
        ]
    if references:
        raise UsageError(f"{display_name(path)} holds its own references: drop --references")
    return items


def _is_json(path: StrPath, lines: list[str]) -> bool:
    first = "".join(next((line for line in lines if line.strip()), "").split())
    suffixes = {suffix.lower() for suffix in Path(path).suffixes[-1:]}
    return first.startswith('{"') or bool(suffixes & {".jsonl", ".ndjson", ".json"})


def _json_item(line: str, place: str, lang: str) -> Item:
    fields = _json_fields(line, place)
    source, references = fields.get("source"), fields.get("references") or []
    if not isinstance(source, str) or not source.strip():
        raise PivotcompError(f'{place}: "source" must hold a sentence')
    if isinstance(references, str):
        references = [references]
    if not isinstance(references, list) or not all(isinstance(r, str) for r in references):
        raise PivotcompError(f'{place}: "references" must be a list of sentences')
    return Item(
        source=_sentence(source, place),
        references=tuple(_sentence(reference, place) for reference in references),
        lang=_language_code(str(fields.get("lang") or lang)),
        domain=str(fields.get("domain") or "").strip(),
        split=str(fields.get("split") or "test").strip().lower(),
        id=str(fields.get("id", "")),
    )


def _json_fields(line: str, place: str) -> dict[str, Any]:
    try:
        value = json.loads(line)
        json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise PivotcompError(f"{place}: holds half of a \\u surrogate pair") from None
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large or too deep")
        raise PivotcompError(f"{place}: expected one JSON object a line: {cause}") from None
    if not isinstance(value, dict):
        raise PivotcompError(f"{place}: expected one JSON object a line")
    return {name.strip().lower(): field for name, field in value.items()}


def _plain_items(
    path: StrPath, lines: list[str], references: Sequence[StrPath], lang: str, encoding: str
) -> list[Item]:
    sources = _sentences(lines, path)
    while sources and not sources[-1]:
        sources.pop()
    columns = [_read_sentences(reference, encoding) for reference in references]
    for reference, column in zip(references, columns, strict=True):
        if not _has_count(column, len(sources)):
            raise PivotcompError(
                f"{display_name(reference)}: {len(column)} lines, "
                f"but {display_name(path)} has {len(sources)}"
            )
    return [
        Item(source, tuple(column[i] for column in columns), lang)
        for i, source in enumerate(sources)
    ]


def _read_moss(folder: Path, lang: str | None, encoding: str) -> list[Item]:
    """The release is MOSS/moss/LANGUAGE/DOMAIN/input.txt; `folder` may be any of its levels."""
    found = [path for depth in range(4) for path in folder.glob("*/" * depth + _MOSS_SOURCES)]
    if not found:
        raise PivotcompError(f"{folder}: not a MOSS folder: there is no {_MOSS_SOURCES} in it")
    domains: dict[str, list[Path]] = {}
    for path in sorted(found, key=lambda path: str(path).lower()):
        language = _MOSS_LANGUAGES.get(path.resolve().parent.parent.name.lower(), lang or "en")
        domains.setdefault(language, []).append(path)
    if lang is None and len(domains) == 1:
        (lang,) = domains
    if lang not in domains:
        raise UsageError(f"{folder} holds {', '.join(sorted(domains))}: choose one with --lang")
    return [item for path in domains[lang] for item in _read_moss_domain(path, lang, encoding)]


def _read_moss_domain(path: Path, lang: str, encoding: str) -> list[Item]:
    references = sorted(path.parent.glob("task1_ref[0-9]"))
    if not references:
        raise PivotcompError(f"{path.parent}: no task1_ref0 beside {_MOSS_SOURCES}")
    domain = path.resolve().parent.name.lower()
    items = _plain_items(path, list(read_lines(path, encoding)), references, lang, encoding)
    # The paper tunes on one document of each domain without saying which: we take the first.
    return [
        dataclasses.replace(
            item,
            domain=domain,
            split="dev" if i < _MOSS_DOCUMENT_LINES else "test",
            id=f"moss-{lang}-{domain}-{i:03}",
        )
        for i, item in enumerate(items)
    ]


def _read_sentences(path: StrPath, encoding: str) -> list[str]:
    return _sentences(list(read_lines(path, encoding)), path)


def _sentences(lines: list[str], path: StrPath) -> list[str]:
    name = display_name(path)
    return [_sentence(line, f"{name}, line {number}") for number, line in enumerate(lines, 1)]


def _sentence(text: str, place: str) -> str:
    words = text.split()
    if len(words) > MAX_WORDS:
        raise PivotcompError(
            f"{place}: {len(words):,} words, over the limit of {MAX_WORDS:,} for one sentence"
        )
    return " ".join(words)


def _has_count(lines: list[str], count: int) -> bool:
    """Whether there are `count` lines, apart from blank ones that an editor left at the end."""
    return len(lines) >= count and not any(lines[count:])


def _language_code(tag: str) -> str:
    """`en` for `en`, `EN-gb` and `English`."""
    name = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _MOSS_LANGUAGES.get(name, name)
