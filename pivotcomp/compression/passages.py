"""Running text whose parts have limits of their own, and its sentences."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex
import sentencex

from pivotcomp.syntax.words import VERBATIM
from pivotcomp.text import is_prose, squeeze

_NO_END = regex.compile(
    r"""(?: (?<![\w'’°])\p{Lu}                                   # an initial
          | (?<!\w)(?:MM|Mme|Mlle|av|apr)
          | (?<!\w)(?:de[mnrs]|die|das|[ai]m|vom|zu[mr])\ \d{1,3}  # a German ordinal
        )\.\s*$""",
    regex.VERBOSE,
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Passage:
    """One or more sentences, cut into parts such as a subtitle's cues. A paragraph is one part.

    Attributes:
        parts: joined by blanks, they are the text. Words stay in their part.
        limits: for each part, in `unit`; None asks for whatever can safely be saved.
        keep: terms that must survive wherever they occur.
    """

    parts: Sequence[str]
    limits: Sequence[int | None]
    unit: str = "chars"
    keep: Sequence[str] = ()


class Stretch(NamedTuple):
    """A sentence, in pieces: one for each part that it touches."""

    pieces: Sequence[str]
    parts: Sequence[int]
    blank: str  # what parts it from the sentence before, within a part


def by_sentence(parts: Sequence[str], lang: str) -> list[Stretch]:
    """The sentences of the parts, with spare blanks gone."""
    texts = {index: text for index, part in enumerate(parts) if (text := squeeze(part))}
    whole, numbers = " ".join(texts.values()), list(texts)
    starts = [0, *itertools.accumulate(len(text) + 1 for text in texts.values())]
    stretches = []
    for start, end in itertools.pairwise([0, *_boundaries(whole, lang), len(whole)]):
        first, last = bisect.bisect(starts, start) - 1, bisect.bisect_left(starts, end) - 1
        pieces = [
            whole[max(start, starts[k]) : min(end, starts[k + 1])].strip()
            for k in range(first, last + 1)
        ]
        blank = whole[start - 1] if start not in starts and whole[start - 1].isspace() else ""
        stretches.append(Stretch(pieces, numbers[first : last + 1], blank))
    return stretches


def by_part(parts: Sequence[str]) -> list[Stretch]:
    """Each part as if it were one sentence."""
    return [
        Stretch([squeeze(part)], [index], "") for index, part in enumerate(parts) if part.strip()
    ]


def _boundaries(text: str, lang: str) -> Iterator[int]:
    """Where sentences start. The splitter is overruled after a short form, and within a URL."""
    masked = VERBATIM.sub(lambda match: "X" * len(match[0]), text)
    # Only untokenised text with no capitals at all starts its sentences in lower case.
    lower_case_starts = masked.islower() and not masked.endswith(" .")
    previous = 0
    for found in sentencex.get_sentence_boundaries(lang, masked)[1:]:
        sentence = found["text"].lstrip()
        start = found["end_index"] - len(sentence)
        before = masked[previous:start]
        opens = is_prose(sentence) and (lower_case_starts or not sentence[0].islower())
        if opens and is_prose(before) and not _NO_END.search(before[-12:]):
            yield start
            previous = start
