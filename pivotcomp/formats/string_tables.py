"""`--as jsonl`: records with a `text`, and perhaps a budget, a language and terms of their own."""

import contextlib
import dataclasses
import json
import re
from collections.abc import Iterator
from typing import Any

from pivotcomp import languages
from pivotcomp.compression.budget import Budget
from pivotcomp.errors import UsageError
from pivotcomp.files import Line, TextFile, plain_suffix
from pivotcomp.formats.jobs import Done, Job, Outcome, unchanged
from pivotcomp.formats.markup import HTML_TAG, Marked, Piece, html_tag, scan
from pivotcomp.formats.prose import shorten

SUFFIXES = (".jsonl", ".ndjson")

_BUDGETS = ("max_chars", "max_words", "max_bytes", "rate")
_NAMES = {name.replace("_", ""): name for name in ("text", "lang", "keep", *_BUDGETS)}

_BEFORE_NAME = re.compile(r"\s*[{,]\s*")
_MARKUP = re.compile(
    r"(?P<break>(?<!\s)[^\S\r\n]*+(?:[\r\n]|<br ?/?>)(?:\s|<br ?/?>)*)"
    rf"|(?P<tag>{HTML_TAG})"
    # An entity, or braces with more in them than a name, such as an ICU plural.
    r"|&#?\w+;|\{(?!\w*\})(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
)


@dataclasses.dataclass(frozen=True)
class _Record:
    fields: dict[str, Any]
    text_key: str
    budget: Budget | None
    lang: str | None
    keep: tuple[str, ...]


def is_string_table(path: str) -> bool:
    """By its name."""
    return plain_suffix(path) in SUFFIXES


def read(file: TextFile, budget: Budget | None, needs_budget: bool) -> Iterator[Job | str]:
    """A job for each record. If `needs_budget`, a record that has none stays as it is."""
    for line in file:
        try:
            yield job(line, budget, needs_budget)
        except UsageError as error:
            raise file.error(line.number, str(error)) from None


def job(line: Line, budget: Budget | None, needs_budget: bool) -> Job | str:
    """The job for one line. A bad record raises `UsageError` at once."""
    return _job(line, _parse(line.text, budget), needs_budget) if line.text.strip() else line.raw


def _parse(line: str, default: Budget | None) -> _Record:
    try:
        fields = json.loads(line)
        json.dumps(fields, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise UsageError("holds half of a \\u surrogate pair") from None
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large or too deep")
        raise UsageError(f"expected one JSON object a line: {cause}") from None
    if not isinstance(fields, dict):
        raise UsageError("expected one JSON object a line")
    # Any spelling of a name will do (`maxChars`), but the exact one wins.
    keys = {_NAMES.get(re.sub(r"[\s_-]", "", key.lower())): key for key in fields}
    keys |= {name: name for name in _NAMES.values() if name in fields}
    own = {name: fields[key] for name, key in keys.items() if name}
    if not isinstance(own.get("text"), str):
        raise UsageError('"text" must hold a string')
    own = {name: value for name, value in own.items() if value not in (None, "")}
    keep = [own["keep"]] if isinstance(own.get("keep"), str) else own.get("keep", [])
    if not isinstance(keep, list) or not all(isinstance(term, str) for term in keep):
        raise UsageError('"keep" must hold a string or a list of strings')
    lang = languages.code(own["lang"]) if "lang" in own else None
    if lang:
        languages.check_known(lang)
    terms = tuple(filter(None, map(str.strip, keep)))
    return _Record(fields, keys["text"], _budget(own, default), lang, terms)


def _budget(own: dict[str, Any], default: Budget | None) -> Budget | None:
    limits = {name: _number(own[name]) for name in _BUDGETS if name in own}
    if "rate" in limits and default and default.rate:
        limits["unit"] = default.unit
    return Budget(**limits) if limits else default


def _number(value: Any) -> Any:
    """40 for `"40"` and `40.0`, which spreadsheets export."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            value = float(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _job(line: Line, record: _Record, needs_budget: bool) -> Job:
    source = record.fields[record.text_key]
    if record.budget is None and needs_budget:
        result = unchanged(source, "fits", "chars", None)
        text, outcome = source, Outcome(line.number, result, change="with no budget")
    else:
        marked = Marked(scan(source, _MARKUP, _piece))
        text, outcome = yield from shorten(
            marked, record.budget, line.number, keep=record.keep, lang=record.lang
        )
    raw = line.raw if text == source else _splice(line.raw, record.text_key, text)
    return Done(line.raw, raw, [dataclasses.replace(outcome, fields=record.fields)])


def _piece(match: re.Match[str]) -> Piece:
    """Markup counts here, since a string's limit is often that of the field which stores it."""
    if match["tag"]:
        return html_tag(match[0], shown=match[0])
    return Piece("break" if match["break"] else "atom", match[0], match[0])


def _splice(line: str, key: str, text: str) -> str:
    """The line with another value for `key`, so that the other fields keep their spelling."""
    decoder, spans, end = json.JSONDecoder(), {}, 0
    while before_name := _BEFORE_NAME.match(line, end):
        name, end = decoder.raw_decode(line, before_name.end())
        colon = line.index(":", end) + 1
        start = next(index for index in range(colon, len(line)) if not line[index].isspace())
        _, end = decoder.raw_decode(line, start)
        spans[name] = start, end
    start, end = spans[key]
    escaped = line[start:end].isascii()
    return line[:start] + json.dumps(text, ensure_ascii=escaped) + line[end:]
