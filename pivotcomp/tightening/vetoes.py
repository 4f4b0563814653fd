"""Changes that a mined paraphrase must never make, with each language's word lists as data."""

import dataclasses
import functools
from collections.abc import Sequence

from pivotcomp.tightening.wordlists import any_of, word_lists


@dataclasses.dataclass(frozen=True, kw_only=True)
class Vetoes:
    """A language's lists. With none, what is left still refuses dropped and re-inflected words.

    Attributes:
        capital_nouns: whether every noun has a capital, so that one does not mark a name.
        negation: matches a negating word. Both phrases must have as many.
        facts: matches numbers, dates and directions. Both phrases must have the same ones.
        grammar: matches the words that carry person, tense and modality. Likewise.
        opposites: each is two sides of a scale, with a slash between. A pair may not cross.
        reversing: prefixes that make a word its opposite.
        endings: each matches one inflection, which both phrases must have or lack.
    """

    capital_nouns: bool = False
    negation: str = ""
    facts: str = ""
    grammar: str = ""
    opposites: Sequence[str] = ()
    reversing: Sequence[str] = ()
    endings: Sequence[str] = ()

    def negates(self, word: str) -> bool:
        """Whether it is a negating word."""
        return bool(_matching(self.negation, [word.lower().replace("’", "'")]))

    def changes_facts(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """Whether a negation, a number or a direction changes, or an opposite comes in."""
        old, new = _lower(old), _lower(new)
        lost, gained = set(old) - set(new), set(new) - set(old)
        return (
            len(_matching(self.negation, old)) != len(_matching(self.negation, new))
            or _matching(self.facts, old) != _matching(self.facts, new)
            or any(self._opposed(a, b) or self._opposed(b, a) for a in lost for b in gained)
        )

    def changes_form(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """Whether words are merely dropped, or person, tense, modality or inflection change."""
        old, new = _lower(old), _lower(new)
        lost, gained = set(old) - set(new), set(new) - set(old)
        return (
            not (lost and gained)
            or _matching(self.grammar, old) != _matching(self.grammar, new)
            or any(_same_stem(a, b) for a in lost for b in gained)
            or any(bool(_matching(end, old)) != bool(_matching(end, new)) for end in self.endings)
        )

    def _opposed(self, word: str, other: str) -> bool:
        return any(word == prefix + other for prefix in self.reversing) or any(
            _matching(low, [word]) and _matching(high, [other])
            for low, high in (scale.split("/") for scale in self.opposites)
        )


@functools.cache
def vetoes(lang: str) -> Vetoes:
    """The language's vetoes."""
    return Vetoes(**word_lists(lang, "vetoes"))


def _lower(tokens: Sequence[str]) -> list[str]:
    return [token.lower() for token in tokens]


def _matching(patterns: str, words: Sequence[str]) -> list[str]:
    return list(filter(any_of(patterns).fullmatch, words))


def _same_stem(word: str, other: str) -> bool:
    letters = max(3, min(len(word), len(other)) - 2)
    return word[:letters] == other[:letters]
