"""Reasons to reject a candidate. Each guard is a pure function that is true if it objects."""

import collections
import difflib
import itertools
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from pivotcomp.compression.edit.punctuation import pair_marks
from pivotcomp.compression.edit.sentence import Sentence, protected_spans
from pivotcomp.syntax.trees import ROOT
from pivotcomp.syntax.words import fold, is_punctuation, split_words

_ENCLOSING = frozenset(["``", "''", *'()[]{}“”„«»"'])
_LEANING = ("det", "case", "mark", "cc", "poss")


class Change(NamedTuple):
    """A candidate, set against its source."""

    text: str
    words: Sequence[str]
    kept: Collection[int]  # the source's words that it has
    added: Sequence[str]  # its words that the source lacks there


def compare(source: Sentence, text: str) -> Change:
    """Aligns a freely written candidate with its source."""
    words = [word.text for word in split_words(text, source.lang)]
    matcher = difflib.SequenceMatcher(None, source.folded, list(map(fold, words)), autojunk=False)
    pairs = [(a + k, b + k) for a, b, size in matcher.get_matching_blocks() for k in range(size)]
    matched = {place for _, place in pairs}
    added = [w for place, w in enumerate(words) if place not in matched and not is_punctuation(w)]
    return Change(text, words, {index for index, _ in pairs}, added)


def objection(source: Sentence, change: Change) -> str | None:
    """The name of the first guard that objects."""
    return next((guard.__name__ for guard in GUARDS if guard(source, change)), None)


def alters_negation(source: Sentence, change: Change) -> bool:
    """A negation and what it negates stay together or go together, and none is new."""
    negates = source.lists.negates
    if any(negates(fold(word)) for word in change.added):
        return True
    for index in source.real:
        if negates(source.folded[index]):
            scope = _scope(source, index)
            if index not in change.kept and (change.added or any(i in change.kept for i in scope)):
                return True
            if index in change.kept and scope and scope[0] not in change.kept and not change.added:
                return True
    return False


def _scope(source: Sentence, negation: int) -> list[int]:
    """Its head and the words after it. With no parse, its neighbours and the rest of its clause."""
    after = [index for index in source.real if index > negation]
    run = [index for step, index in enumerate(after, 1) if index == negation + step]
    if not source.parse:
        return (run or after) + [index for index in source.real if index == negation - 1]
    tree = source.tree
    head, opens = tree.heads[negation], tree.relations[negation] in ("case", "mark")
    # It reaches past adverbs: "not just because" negates the reason.
    past = next((n for n, index in enumerate(run, 1) if tree.tags[index] != "ADV"), len(run))
    return ([] if head == ROOT else [head]) + ([] if opens else run[:past])


def invents_name_or_number(source: Sentence, change: Change) -> bool:
    """Each word with a digit, a capital or a currency sign is the source's, letter for letter."""
    known = {word.text for word in source.words}
    first = next((word for word in change.words if not is_punctuation(word)), "")
    for word in set(change.words) - known:
        marked = not all(c.isalpha() or c in "'’-" for c in word) and not is_punctuation(word)
        opens = word == first and word[1:] == word[1:].lower()
        mended = word.lower() in known or fold(word) in _mended_forms(source)
        if marked and not mended:
            return True
        if word != word.lower() and not (mended or source.shouted or (opens and _is_plain(word))):
            return True
        if word.islower() and word.capitalize() in known - {source.words[source.real[0]].text}:
            return not mended  # "Baker" has become "baker".
    return False


def _mended_forms(source: Sentence) -> set[str]:
    forms = [*source.lists.before_vowel.values(), *source.lists.before_consonant.values()]
    return {word for form in forms for word in form.replace("|", " ").split()}


def _is_plain(word: str) -> bool:
    """A new first word has a capital anyway. Articles and pronouns are short, and names seldom."""
    return len(word) <= 4


def drops_protected_span(source: Sentence, change: Change) -> bool:
    """Every protected span is there, as often as it was."""
    spans = protected_spans(source.text, source.keep) if source.protected else []
    counts = collections.Counter(source.text[start:end] for start, end in set(spans))
    return any(change.text.count(span) < count for span, count in counts.items())


def unbalances(source: Sentence, change: Change) -> bool:
    """It has no more lone brackets or quotes than the source."""

    def lone(words: Sequence[str]) -> int:
        marks = [word for word in words if word in _ENCLOSING]
        return len(marks) - 2 * len(pair_marks(marks))

    return lone(change.words) > lone([word.text for word in source.words])


def repeats(source: Sentence, change: Change) -> bool:
    """No word comes twice in a row, and no pair of words twice, unless it does in the source."""

    def pairs(words: Sequence[str]) -> collections.Counter[tuple[str, str]]:
        return collections.Counter(itertools.pairwise(w for w in words if w[0].isalnum()))

    before = pairs(source.folded)
    return any(
        count > max(before[pair], pair[0] != pair[1])
        for pair, count in pairs([fold(word) for word in change.words]).items()
    )


def is_stump(source: Sentence, change: Change) -> bool:
    """It ends as its source does, and not on a word that needs another after it."""
    real = [word for word in change.words if not is_punctuation(word)]
    if not real or _closing(change.words) < _closing([word.text for word in source.words]):
        return True
    if fold(real[-1]) == source.folded[source.real[-1]]:
        return False
    last = max((index for index in source.real if index in change.kept), default=None)
    if source.parse and last is not None and source.folded[last] == fold(real[-1]):
        tree = source.tree
        if tree.relations[last] in _LEANING and tree.heads[last] > last:
            return True
    return fold(real[-1]) in source.lists.dangling


def _closing(words: Sequence[str]) -> bool:
    ending = "".join(words[-3:]).rstrip("\"'”’»«“)] ")
    return ending.endswith((".", "!", "?", "…", "。", "！", "？", "।", "؟"))


GUARDS: Sequence[Callable[[Sentence, Change], bool]] = (
    alters_negation,
    drops_protected_span,
    is_stump,
    invents_name_or_number,
    unbalances,
    repeats,
)
