"""The methods that need no translator: `tighten`, and the baselines `delete` and `prefix`."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pivotcomp.errors import UsageError
from pivotcomp.syntax.trees import Tree
from pivotcomp.syntax.words import is_punctuation, split_words
from pivotcomp.text import measure
from pivotcomp.tightening.deletion import MAX_SENTENCE_WORDS, deletion_programme, join_kept
from pivotcomp.tightening.paraphraser import Paraphraser
from pivotcomp.tightening.shortest import tighten

if TYPE_CHECKING:
    from pivotcomp.syntax.parser import Parser

Spans = Sequence[tuple[int, int]]

# How far below the limit `delete` may end: the paper's 5 characters either side of a target.
WINDOW = {"chars": 10, "bytes": 10, "words": 1}


def shorten_without_translators(
    method: str,
    texts: Sequence[str],
    limits: Sequence[int | None],
    unit: str,
    protected: Sequence[Spans],
    paraphraser: Paraphraser,
    parser: "Parser | None",
) -> list[str]:
    """Each tidy sentence, within its limit if the method can manage that.

    If it cannot, `tighten` gives the shortest text that it found, and the others the source.
    Only `tighten` runs with no limit. Protected spans, in characters, are always kept.
    """
    results = []
    for text, limit, spans in zip(texts, limits, protected, strict=True):
        if method == "tighten":
            results.append(_tighten(text, limit, unit, spans, paraphraser))
        elif limit is None:
            raise UsageError(f"--method {method} needs a budget")
        elif measure(text, unit) <= limit:
            results.append(text)
        elif method == "delete":
            results.append(_delete(text, limit, unit, spans, paraphraser, parser))
        else:
            results.append(_prefix(text, limit, unit, spans))
    return results


def _tighten(
    text: str, limit: int | None, unit: str, protected: Spans, paraphraser: Paraphraser
) -> str:
    """With a threshold it is the paper's system, which trusts the cosine alone."""
    if paraphraser.threshold is None:
        arcs = paraphraser.substitutions(text)
    else:
        arcs = [arc for arc, _ in paraphraser.unguarded(text)]
    free = [a for a in arcs if not any(a.start < end and start < a.end for start, end in protected)]
    return tighten(text, free, paraphraser.model, limit, unit)


def _delete(
    text: str,
    limit: int,
    unit: str,
    protected: Spans,
    paraphraser: Paraphraser,
    parser: "Parser | None",
) -> str:
    lang, model = paraphraser.lang, paraphraser.model
    words, tree = split_words(text, lang), None
    if not 0 < len(words) <= MAX_SENTENCE_WORDS:
        return text
    if parser:
        (parse,) = parser.parse([text])
        tree = Tree([word.text for word in words], parse.tags, parse.heads, parse.relations)
    programme = deletion_programme(
        text, words, tree, lang=lang, model=model, unit=unit, protected=protected
    )
    kept = programme.solve(limit - WINDOW[unit], limit) or programme.solve(0, limit)
    if not kept:
        return text
    result = join_kept(text, words, kept, lang)
    first = next((i for i in kept if not is_punctuation(words[i].text)), kept[0])
    guarded = any(start <= words[first].start < end for start, end in protected)
    if text[0].isupper() and first == kept[0] and words[first].text.islower() and not guarded:
        return result[0].title() + result[1:]
    return result


def _prefix(text: str, limit: int, unit: str, protected: Spans) -> str:
    """The most blank-separated words that fit."""
    ends = itertools.accumulate(len(word) + 1 for word in text.split(" "))
    fitting = itertools.takewhile(lambda end: measure(text[: end - 1], unit) <= limit, ends)
    end = max(fitting, default=1) - 1
    return text[:end] if end and all(stop <= end for _, stop in protected) else text
