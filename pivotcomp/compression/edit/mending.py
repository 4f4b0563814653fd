"""Writing out what cuts leave, with capitals, punctuation, a/an and elision mended."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import regex

from pivotcomp.compression.edit.cuts import Cut
from pivotcomp.compression.edit.punctuation import Punctuation
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.syntax.words import fold
from pivotcomp.wordlists import WordLists


class _Token(NamedTuple):
    text: str
    first: int  # the source's words that it stands for
    last: int
    is_word: bool
    is_new: bool = False


class Mender:
    """Writes the edits of one sentence."""

    def __init__(self, sentence: Sentence) -> None:
        self._sentence, self._punctuation = sentence, Punctuation(sentence)
        self._real = frozenset(sentence.real)

    def write(self, cuts: Sequence[Cut]) -> list[tuple[str, ...]]:
        """The pieces that are left: once, or once for each form that an article might take.

        There are none if a piece would lose all its words, or if no form is known to be right.
        """
        sentence, tokens = self._sentence, self._arrange(cuts)
        pieces = {sentence.piece_of[token.first] for token in tokens if token.is_word}
        if pieces != {sentence.piece_of[index] for index in sentence.real}:
            return []
        return [self._join(variant) for variant in self._euphony(self._capitalise(tokens))]

    def _arrange(self, cuts: Sequence[Cut]) -> list[_Token]:
        words = self._sentence.words
        present = self._real.difference(*(cut.dropped for cut in cuts if not cut.text))
        if not present:
            return []
        kept = {*present, *self._punctuation.kept(present)}
        tokens = {i: _Token(words[i].text, i, i, i in self._real) for i in kept}
        places: dict[int, tuple[int, int]] = {}
        for cut in cuts:
            if cut.text:
                first, last = min(cut.dropped), max(cut.dropped)
                tokens = {i: token for i, token in tokens.items() if i not in cut.dropped}
                tokens[first] = _Token(cut.text, first, last, True, True)
            if cut.moved:
                places |= {index: (cut.to - 1, index) for index in cut.moved}
                for beside in (cut.to - 1, cut.moved[0] - 1):
                    if beside in self._punctuation.separators and cut.moved[0] != cut.to + 1:
                        tokens.pop(beside, None)
                if cut.to - 1 in self._punctuation.separators:
                    tokens.pop(cut.to - 1, None)
        return [tokens[i] for i in sorted(tokens, key=lambda i: places.get(i, (i, 0)))]

    def _capitalise(self, tokens: list[_Token]) -> list[_Token]:
        """A word that comes to open the sentence, or a quotation, gets the capital."""
        sentence, words, tokens = self._sentence, self._sentence.words, list(tokens)
        opened: int | None = sentence.real[0]
        for place, token in enumerate(tokens):
            if not token.is_word:
                if token.first in self._punctuation.pairs and opened is None and token.text != "(":
                    opened = token.first + 1
                continue
            wanted = (
                opened is not None and opened != token.first and words[opened].text[0].isupper()
            )
            plain = token.text.islower() and token.first not in sentence.protected
            if wanted and plain:
                tokens[place] = token._replace(text=token.text[0].title() + token.text[1:])
            opened = None
        return tokens

    def _euphony(self, tokens: list[_Token]) -> list[list[_Token]]:
        sentence = self._sentence
        spoken = [place for place, token in enumerate(tokens) if token.is_word]
        choices = [[token] for token in tokens]
        for before, place, after in zip([None, *spoken], spoken, spoken[1:], strict=False):
            token, following = tokens[place], tokens[after]
            old = next((index for index in sentence.real if index > token.last), None)
            if old == following.first and not (token.is_new or following.is_new):
                continue
            if after > place + 1 and tokens[place + 1].first not in self._punctuation.pairs:
                continue
            was = None if token.is_new or old is None else sentence.words[old].text
            if before == place - 1 and fold(token.text) == "l'":  # "de l'" may become "du".
                both = f"{tokens[before].text} {token.text}"
                if both.lower().replace("’", "'") in sentence.lists.before_consonant:
                    token = token._replace(text=both, first=tokens[before].first)
                    choices[before] = [tokens[before]._replace(text="")]
            forms = forms_before(token.text, following.text, was, sentence.lists)
            if token.first in sentence.protected:
                forms = [form for form in forms if form == token.text]
            if "’" in sentence.text:
                forms = [form.replace("'", "’") for form in forms]
            choices[place] = [
                token._replace(text=f.upper() if sentence.shouted else f) for f in forms
            ]
        return [[t for t in variant if t.text] for variant in itertools.product(*choices)]

    def _join(self, tokens: Sequence[_Token]) -> tuple[str, ...]:
        sentence = self._sentence
        pieces = [""] * len(sentence.pieces)
        for previous, token in zip([None, *tokens], tokens, strict=False):
            piece = sentence.piece_of[token.first]
            if previous and not token.is_word and token.first not in self._punctuation.pairs:
                if (
                    token.text == "."
                    and previous.text.endswith(".")
                    and previous.last + 1 < token.first
                ):
                    continue  # An abbreviation's stop ends the sentence too.
                if previous.last + 1 < token.first:
                    piece = sentence.piece_of[previous.first]
            blank = self._blank(previous, token) if previous and pieces[piece] else ""
            pieces[piece] += blank + token.text
        return tuple(pieces)

    def _blank(self, left: _Token, right: _Token) -> str:
        """Marks keep their own spacing, which differs between languages."""
        sentence, pairs = self._sentence, self._punctuation.pairs

        def after(index: int) -> str:
            if not 0 <= index < len(sentence.words) - 1:
                return " "
            return sentence.text[sentence.words[index].end : sentence.words[index + 1].start]

        if left.is_word and right.is_word:
            if (
                fold(left.text).endswith("'")
                and fold(left.text.split()[-1]) in sentence.lists.before_consonant
            ):
                return ""
            unchanged = left.last + 1 == right.first and left.text == sentence.words[left.last].text
            return after(left.last) if unchanged else " "
        if left.last + 1 == right.first:
            return after(left.last)
        if not right.is_word and right.first not in pairs:
            return after(right.first - 1)
        return " " if left.is_word or left.first in pairs.values() else after(left.last)


def forms_before(text: str, following: str, was: str | None, lists: WordLists) -> list[str]:
    """`text` with the forms that its last word may take before `following`.

    `was` is the word that it stood before, if that is known.
    """
    lower = text.lower().replace("’", "'")
    tables = {**lists.before_vowel, **lists.before_consonant}
    last = lower if lower in tables else lower.rpartition(" ")[2]
    if last not in tables:
        return [text]
    vowel = bool(regex.match(lists.vowel, following))
    if not vowel and regex.match(lists.unclear_vowel, following):
        return []
    if was is not None and vowel == bool(regex.match(lists.vowel, was)) and not last.endswith("'"):
        return [text]
    forms = (lists.before_vowel if vowel else lists.before_consonant).get(last)
    if not forms:
        return [text]
    stem, old = text[: len(text) - len(last)], text[len(text) - len(last) :]
    return [stem + (form.capitalize() if old[0].isupper() else form) for form in forms.split("|")]
