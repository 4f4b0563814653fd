"""How a translator takes the joins that an edit makes.

A join's surprise is how much less likely the next token has become than it was in the source. That
tells a sound cut from a bad one better than the whole edit's probability does, which mostly counts
the words that are left.
"""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pivotcomp.translators.prefixes import Prefixes
from pivotcomp.translators.vocabulary import Vocabulary


class Join(NamedTuple):
    """The questions whose answers give one surprise."""

    before: Sequence[int]
    after: Sequence[int]

    def surprise(self, answers: np.ndarray) -> float:
        """In nats."""
        return float(answers[list(self.before)].sum() - answers[list(self.after)].sum())


class JoinReader:
    """Gathers the questions about one sentence's edits."""

    def __init__(self, vocabulary: Vocabulary, source: str) -> None:
        self._vocabulary, self.source = vocabulary, vocabulary.encode(source)
        self.prefixes = Prefixes()

    def ask(self, edited: str, swapped: bool) -> Join:
        """A `swapped` phrase is set against all the words that it replaces.

        Otherwise new tokens are only a mended capital or article, set against the old form.
        """
        old, new = self.source, self._vocabulary.encode(edited)
        shared = next(
            (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(new)
        )
        matcher = difflib.SequenceMatcher(None, old[shared:], new[shared:], autojunk=False)
        before: list[int] = []
        after: list[int] = []
        for kind, *places in matcher.get_opcodes():
            if kind != "equal":
                old_start, old_end, new_start, new_end = (shared + place for place in places)
                if not swapped:
                    old_start = max(old_start, old_end - (new_end - new_start))
                before += self._through_next(old, old_start, old_end)
                after += self._through_next(new, new_start, new_end)
        return Join(self.prefixes.ask(old, before), self.prefixes.ask(new, after))

    def _through_next(self, tokens: Sequence[int], start: int, end: int) -> list[int]:
        """The places up to the next token that writes something. Unknown ones tell nothing."""
        while end < len(tokens) - 1 and not self._vocabulary.surfaces[tokens[end]].strip():
            end += 1
        places = range(start, min(end + 1, len(tokens)))
        return [place for place in places if tokens[place] != self._vocabulary.unknown]
