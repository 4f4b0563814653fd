"""What a reviewer is shown of an outcome, in a terminal and in the report alike."""

import itertools
import unicodedata
from typing import Literal

from pivotcomp.compression.result import Result
from pivotcomp.formats.alignment import Match, align

Kind = Literal["kept", "removed", "replaced"]


def changes(old: str, new: str) -> list[tuple[Kind, str, str]]:
    """Stretches that join up to both texts. Another letter case or line break is no change."""
    if old == new:
        return [("kept", old, new)]
    stretches: list[tuple[Kind, str, str]] = []
    bounds = [Match(0, 0, 0, 0), *align(old, new), Match(len(old), len(old), len(new), len(new))]
    for before, after in itertools.pairwise(bounds):
        was, now = old[before.old_end : after.old_start], new[before.new_end : after.new_start]
        if was.strip() or now.strip():
            (old_lead, was, old_tail), (new_lead, now, new_tail) = _padded(was), _padded(now)
            stretches.append(("kept", old_lead, new_lead))
            stretches.append(("replaced" if now else "removed", was, now))
            was, now = old_tail, new_tail
        was, now = was + old[after.old_start : after.old_end], now + new[after[2] : after[3]]
        stretches.append(("kept", was, now))
    return stretches


def against_budget(result: Result) -> str:
    """Such as `38 of 42 chars`."""
    budget = "" if result.budget is None else f" of {result.budget}"
    return f"{result.length}{budget} {result.unit}"


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that none can drive a terminal."""
    return "".join(
        ascii(character)[1:-1] if _is_control(character) else character for character in text
    )


def _is_control(character: str) -> bool:
    overrides = "\u202a" <= character <= "\u202e" or "\u2066" <= character <= "\u2069"
    return overrides or (unicodedata.category(character) == "Cc" and character not in "\t\n")


def _padded(text: str) -> tuple[str, str, str]:
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]
