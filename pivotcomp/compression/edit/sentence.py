"""A sentence to be edited: its words, its tree, and what must survive."""

import bisect
import dataclasses
import functools
import itertools
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

import regex

from pivotcomp.syntax.trees import ROOT
from pivotcomp.syntax.words import VERBATIM, Word, fold, is_punctuation, split_words
from pivotcomp.wordlists import WordLists, word_lists

if TYPE_CHECKING:
    from pivotcomp.syntax.parser import Parse

Span = tuple[int, int]

_FEWEST_IN_A_TITLE = 4
_DEGREE_REACH = 7


@dataclasses.dataclass(eq=False)
class Sentence:
    """Words are referred to by index. Punctuation marks have indices too.

    Attributes:
        pieces: its share of each part of the passage that it touches.
        parse: set by whoever has a parser.
    """

    pieces: Sequence[str]
    lang: str
    keep: Sequence[str] = ()
    parse: "Parse | None" = None

    @functools.cached_property
    def text(self) -> str:
        return " ".join(self.pieces)

    @functools.cached_property
    def lists(self) -> WordLists:
        return word_lists(self.lang)

    @functools.cached_property
    def words(self) -> list[Word]:
        """No word spans two pieces."""
        words = []
        for word in split_words(self.text, self.lang):
            inside = [start for start in self._starts if word.start < start < word.end]
            for start, end in itertools.pairwise([word.start, *inside, word.end + 1]):
                words.append(Word(self.text[start : end - 1], start, end - 1))
        return words

    @functools.cached_property
    def _starts(self) -> list[int]:
        return [0, *itertools.accumulate(len(piece) + 1 for piece in self.pieces[:-1])]

    @functools.cached_property
    def piece_of(self) -> list[int]:
        return [bisect.bisect(self._starts, word.start) - 1 for word in self.words]

    @functools.cached_property
    def folded(self) -> list[str]:
        return [fold(word.text) for word in self.words]

    @functools.cached_property
    def real(self) -> list[int]:
        """The words that are not punctuation."""
        return [index for index, word in enumerate(self.words) if not is_punctuation(word.text)]

    @functools.cached_property
    def protected(self) -> frozenset[int]:
        """The words of every protected span, and all that stands between a span's words."""
        spans = protected_spans(self.text, self.keep)
        return frozenset(
            index
            for index, word in enumerate(self.words)
            if any(start < word.end and word.start < end for start, end in spans)
        )

    def terms_are_in(self, text: str) -> bool:
        """Whether the text has each of the user's terms that the sentence has."""
        found = (_term_pattern(term).search(self.text) for term in self.keep if term.strip())
        return all(match[0] in text for match in found if match)

    @functools.cached_property
    def shouted(self) -> bool:
        """Whether it is all in capitals."""
        prose = VERBATIM.sub("", self.text).replace("ß", "")
        return prose.isupper() and len(self.real) > 1

    @functools.cached_property
    def parser_words(self) -> list[Word]:
        """Capitals on every word tell nothing, and would make each look like a name."""
        starts = [self.words[index].text[0] for index in self.real]
        long = [self.words[index].text for index in self.real if len(self.words[index].text) > 3]
        title = len(starts) >= _FEWEST_IN_A_TITLE and not any(word.islower() for word in long)
        if self.shouted or (title and 4 * sum(map(str.isupper, starts)) >= 3 * len(starts)):
            return [word._replace(text=word.text.lower()) for word in self.words]
        return self.words

    def for_translators(self, text: str) -> str:
        """The sentence, or an edit of it, as a translator should read it."""
        return text.capitalize() if self.shouted else text

    @functools.cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.words]
        for index in self.real if self.parse else ():
            if (head := self.tree.heads[index]) != ROOT:
                children[head].append(index)
        return children

    @property
    def tree(self) -> "Parse":
        assert self.parse, "only for a sentence with a parse"
        return self.parse

    @functools.cached_property
    def subtrees(self) -> list[list[int]]:
        """Each word with all that is below it, in order."""
        below: list[list[int]] = [[] for _ in self.words]
        for index in self.real if self.parse else ():
            for ancestor in (index, *self.ancestors(index)):
                below[ancestor].append(index)
        return below

    def ancestors(self, index: int) -> list[int]:
        """From its head up to the root."""
        found = []
        while (index := self.tree.heads[index]) != ROOT:
            found.append(index)
        return found

    def below(self, head: int, *relations: str) -> list[int]:
        """Its dependants that have one of the relations."""
        return [child for child in self.children[head] if self.tree.relations[child] in relations]

    def is_superlative(self, index: int) -> bool:
        return bool(regex.fullmatch(self.lists.superlatives, self.folded[index]))

    @functools.cached_property
    def comparisons(self) -> list[tuple[int, int]]:
        """The two halves of each "so cold that", "colder than" or "not only ... but"."""
        found, degrees = [], regex.compile(self.lists.degrees)
        for word in self.real[1:]:
            awaited = self.lists.sequels.get(" ".join(self.folded[word - 1 : word + 1]))
            if awaited and awaited in self.folded[word:]:
                found.append((word, self.folded.index(awaited, word)))
        for sequel in self.real:
            for word in range(sequel - 1, max(sequel - _DEGREE_REACH, 0) - 1, -1):
                modifies = self.tree.tags[word] in ("ADJ", "ADV", "DET", "PRON")
                if modifies and degrees.fullmatch(f"{self.folded[word]} {self.folded[sequel]}"):
                    found.append((word, sequel))
                    break
                if self.folded[word] == self.folded[sequel]:
                    break
        return found

    @functools.cached_property
    def idioms(self) -> list[frozenset[int]]:
        """The words of each fixed phrase."""
        return self.find(self.lists.idioms)

    def find(self, pattern: str) -> list[frozenset[int]]:
        """The words of each match, where the sentence is folded and has a blank after each word."""
        text = " ".join(self.folded)
        return [
            frozenset(range(text.count(" ", 0, found.start()), text.count(" ", 0, found.end()) + 1))
            for found in regex.finditer(rf"(?<!\S)(?:{pattern})(?!\S)", text)
        ]

    @functools.cached_property
    def is_question(self) -> bool:
        return any("?" in word.text for word in self.words[self.real[-1] :])


def protected_spans(text: str, keep: Sequence[str]) -> list[Span]:
    """URLs, addresses, placeholders, tags, and the terms to keep, in any letter case."""
    patterns = [VERBATIM, *(_term_pattern(term) for term in keep if term.strip())]
    return [match.span() for pattern in patterns for match in pattern.finditer(text)]


@functools.lru_cache(4096)
def _term_pattern(term: str) -> regex.Pattern[str]:
    spellings = {unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term)}
    choices = "|".join(r"\s+".join(map(regex.escape, form.split())) for form in spellings)
    choices = regex.sub("['’]", "['’]", choices)
    cased = r"[\p{Cased}\d]"  # Scripts without case do not mark where a word ends.
    return regex.compile(
        rf"(?:(?<!{cased})|(?!{cased}))(?:{choices})"
        rf"(?:(?!{cased})|(?<!{cased}))",
        regex.IGNORECASE,
    )
