"""A sentence as a table sees it, and how a phrase is written back into it."""

from collections.abc import Iterator
from typing import NamedTuple

from pivotcomp.syntax.words import split_words
from pivotcomp.tightening.language_model import LanguageModel
from pivotcomp.tightening.onsets import onsets
from pivotcomp.tightening.tokens import OPENERS, spell, token_spans, tokenize
from pivotcomp.tightening.vetoes import vetoes


class Swap(NamedTuple):
    """Tokens `start` to `end` of a sentence become `tokens`."""

    start: int
    end: int
    tokens: list[str]


class Sentence:
    """A text in tokens. A capital that only its place explains is taken off, and put back.

    Attributes:
        tokens: in the letter case that they would have inside an ordinary sentence.
    """

    def __init__(self, text: str, lang: str, model: LanguageModel | None) -> None:
        self.text, self._lang, self._model = text, lang, model
        self._written, self._spans = tokenize(text), token_spans(text)
        words = split_words(text, lang)
        self._starts, self._ends = {word.start for word in words}, {word.end for word in words}
        self.tokens = [self._plain(i) for i in range(len(self._written))]

    def _plain(self, i: int) -> str:
        token, following = self._written[i], "".join(self._written[i + 1 : i + 2])
        begins_name = following.istitle() and not vetoes(self._lang).capital_nouns
        if self.text.isupper() or (self._opens(i) and token[1:] == token[1:].lower()):
            usual = self._model.usual(token) if self._model else token.lower()
            # `Major Smith` keeps its capital, and so is left alone.
            return token if begins_name and not self.text.isupper() and len(token) > 4 else usual
        return token

    def _opens(self, i: int) -> bool:
        return i == 0 or self._written[i - 1] in OPENERS

    def spans(self, longest: int) -> Iterator[tuple[int, int]]:
        """Each run of up to `longest` tokens that is made of whole words."""
        for start, (first, _) in enumerate(self._spans):
            for end in range(start + 1, min(start + longest, len(self._spans)) + 1):
                if first in self._starts and self._spans[end - 1][1] in self._ends:
                    yield start, end

    def token(self, i: int) -> str:
        """The token there, or the boundary."""
        return self.tokens[i] if 0 <= i < len(self.tokens) else ""

    def fitted(self, swap: Swap) -> Swap | None:
        """With a, an and elisions put right, if they can be. It may take in its neighbours."""
        start, end, tokens = swap
        rule = onsets(self._lang)
        if following := self.token(end):
            tokens = [*tokens[:-1], self._form(tokens[-1], following)]
            if following[0].isalpha() and tokens[-1].endswith("'") != self.tokens[end - 1].endswith(
                "'"
            ):
                tokens, end = [*tokens, following], end + 1  # The blank between them changes.
                if self._spans[end - 1][1] not in self._ends:
                    return None
        if start and rule.is_vowel(tokens[0]) != rule.is_vowel(self.tokens[start]):
            before = self._form(self.tokens[start - 1], tokens[0])
            if rule.is_unmendable(self.token(start - 2), before):
                return None
            if before != self.tokens[start - 1]:
                return Swap(start - 1, end, [before, *tokens])
        return Swap(start, end, tokens)

    def _form(self, word: str, following: str) -> str:
        forms, model = onsets(self._lang).forms(word, following), self._model
        return max(forms, key=lambda form: model.score([form, following])) if model else forms[0]

    def misfit(self, swap: Swap, model: LanguageModel) -> float:
        """In nats, how much less the new words go with their neighbours than the old ones do.

        Each side counts alone, so that a gain on one cannot hide a broken phrase on the other.
        """
        old = self._pulls(swap._replace(tokens=self.tokens[swap.start : swap.end]), model)
        return sum(max(0.0, a - b) for a, b in zip(old, self._pulls(swap, model), strict=True))

    def _pulls(self, swap: Swap, model: LanguageModel) -> tuple[float, float]:
        start, end, tokens = swap
        left, right = [self.token(start - 2), self.token(start - 1)], [self.token(end)]
        if start == 0:
            left = [""]
        if end < len(self.tokens):
            right.append(self.token(end + 1))
        return model.score(tokens, left) - model.score(tokens), model.score(right, [*left, *tokens])

    def written(self, swap: Swap) -> tuple[int, int, str]:
        """The characters to replace, and their replacement in the sentence's own style."""
        start, end = self._spans[swap.start][0], self._spans[swap.end - 1][1]
        text = spell(swap.tokens)
        if self.text.isupper():
            text = text.upper()
        elif self._written[swap.start] != self.tokens[swap.start]:
            text = text[0].upper() + text[1:]
        if "’" in self.text:
            text = text.replace("'", "’")
        return start, end, text
