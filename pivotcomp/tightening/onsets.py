"""Words whose form depends on the next word's first sound: a and an, le and l'."""

import dataclasses
import functools
from collections.abc import Mapping

import regex

from pivotcomp.tightening.wordlists import any_of, word_lists


@dataclasses.dataclass(frozen=True, kw_only=True)
class Onsets:
    """A language's rule.

    Attributes:
        vowel: matches the start of a word that begins with a vowel sound.
        before_vowel: each such word's form before one, by its form before a consonant.
        unmendable: words that may be wrong, in a way that no rule mends, if the next one's first
            sound changes. It is also matched against the last two words, with `+` between.
    """

    vowel: str = "(?!)"
    before_vowel: Mapping[str, str] = dataclasses.field(default_factory=dict)
    unmendable: str = ""

    def is_vowel(self, word: str) -> bool:
        """Whether the word begins with a vowel sound."""
        return bool(regex.match(self.vowel, word, regex.IGNORECASE))

    def forms(self, word: str, following: str) -> list[str]:
        """What `word` may be before `following`. There are two when `l'` hides the gender."""
        if self.is_vowel(following):
            return [self.before_vowel.get(word, word)]
        return [full for full, short in self.before_vowel.items() if short == word] or [word]

    def is_unmendable(self, first: str, second: str) -> bool:
        """Whether these two words cannot stay before a word that begins otherwise."""
        return any(map(any_of(self.unmendable).fullmatch, (second, f"{first}+{second}")))


@functools.cache
def onsets(lang: str) -> Onsets:
    """The language's rule; for most there is none."""
    return Onsets(**word_lists(lang, "onsets"))
