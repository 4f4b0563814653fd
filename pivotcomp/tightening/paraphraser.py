"""Finds the substitutions that a sentence allows."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pivotcomp.errors import UsageError
from pivotcomp.files import StrPath
from pivotcomp.text import measure
from pivotcomp.tightening.approved import approved
from pivotcomp.tightening.language_model import LanguageModel
from pivotcomp.tightening.sentence import Sentence, Swap
from pivotcomp.tightening.table import Paraphrase, Table, is_table, load_table, shipped_table
from pivotcomp.tightening.tokens import MAX_WORDS, spell, tokenize
from pivotcomp.tightening.user_pairs import Pair, read_pairs
from pivotcomp.tightening.vetoes import vetoes

logger = logging.getLogger(__name__)

NO_TABLE = "none"
MAX_COST = 4.0

_FREE_MISFIT = 2.0  # Nats. A small language model is that far out by chance.
_MISFIT_COST = 0.4  # The share by which each nat more raises the risk.


class Substitution(NamedTuple):
    """Characters `start` to `end` of a sentence become `text`.

    `cost` is the risk: 0 for the user's own pairs, 1 for a very safe mined pair, and 4 or more
    for a doubtful one.
    """

    start: int
    end: int
    text: str
    cost: float


class Paraphraser:
    """Paraphrases for one language.

        Paraphraser("en").substitutions("It took approximately an hour.")

    Args:
        lang: the language of the sentences.
        tables: built tables and two-column files. They add to the shipped table, unless one is
            `none`. For a phrase in a two-column file, only that file's replacements are used.
        threshold: the least monolingual score of a mined pair.

    Attributes:
        tables: the built ones, the user's first.
        model: the first table's language model, if there is a table.
    """

    def __init__(
        self, lang: str, tables: Sequence[StrPath] = (), threshold: float | None = None
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise UsageError(f"the threshold is a cosine from 0 to 1, not {threshold!r}")
        self.lang, self.threshold = lang, threshold
        self.tables: list[Table] = []
        self._pairs: dict[tuple[str, ...], list[Pair]] = {}
        paths = [path for path in tables if os.fspath(path).lower() != NO_TABLE]
        for path in paths:
            (self._add_table if is_table(path) else self._add_pairs)(path)
        self._shipped = shipped_table(lang) if len(paths) == len(tables) else None
        self.tables += [self._shipped] if self._shipped else []
        self.model: LanguageModel | None = self.tables[0].model if self.tables else None

    def _add_table(self, path: StrPath) -> None:
        table = load_table(path)
        if table.lang != self.lang:
            raise UsageError(f"{path} is a table for {table.lang}, not {self.lang}")
        self.tables.append(table)

    def _add_pairs(self, path: StrPath) -> None:
        pairs = read_pairs(path)
        for pair in pairs:
            self._pairs.setdefault(_folded(tokenize(pair.phrase)), []).append(pair)
        if longer := [pair for pair in pairs if len(pair.replacement) > len(pair.phrase)]:
            logger.warning(
                f"{path}: a replacement that is longer than its phrase is never used, such as "
                f"{longer[0].replacement!r}; the long form goes in the first column"
            )

    def substitutions(self, text: str) -> list[Substitution]:
        """Every safe substitution that makes the sentence shorter, in order. They may overlap."""
        sentence = Sentence(text, self.lang, self.model)
        arcs = []
        for table, swap, entry in self._mined(sentence):
            risk = self._risk(sentence, table, swap, entry)
            if risk < MAX_COST and (fitted := sentence.fitted(swap)):
                misfit = max(0.0, sentence.misfit(fitted, table.model) - _FREE_MISFIT)
                if (cost := risk * (1 + _MISFIT_COST * misfit)) < MAX_COST:
                    arcs.append(Substitution(*sentence.written(fitted), round(cost, 2)))
        return _cheapest(text, [*self._own(sentence), *arcs])

    def unguarded(self, text: str) -> list[tuple[Substitution, Paraphrase | None]]:
        """The paper's candidates: every shorter paraphrase at the threshold, safe or not.

        Each comes with its scores, unless it is the user's own pair.
        """
        sentence = Sentence(text, self.lang, self.model)
        found: dict[Substitution, Paraphrase | None] = dict.fromkeys(self._own(sentence))
        for _, swap, entry in self._mined(sentence):
            cost = round(1 + 10 * (1 - entry.monolingual), 2)
            found.setdefault(
                Substitution(*sentence.written(sentence.fitted(swap) or swap), cost), entry
            )
        return [(arc, found[arc]) for arc in _cheapest(text, found)]

    def look_up(self, phrase: str) -> list[tuple[str, Paraphrase | None, bool]]:
        """A phrase's paraphrases, their scores, and whether `substitutions` may use them."""
        tokens = tokenize(phrase)
        own = self._pairs.get(_folded(tokens), [])
        found: list[tuple[str, Paraphrase | None, bool]] = [
            (p.replacement, None, True) for p in own
        ]
        for table in self.tables:
            spellings = " ".join(tokens), " ".join(map(table.model.usual, tokens))
            key = next(filter(table.paraphrases, spellings), "")
            for entry in table.paraphrases(key):
                if entry.monolingual >= (self.threshold or 0):
                    safe = not own and self._trusts(table, key, entry)
                    found.append((spell(entry.phrase.split()), entry, safe))
        return found

    def _trusts(self, table: Table, phrase: str, entry: Paraphrase) -> bool:
        """Whether `substitutions` would use this pair of one of the tables in some context."""
        old, new, lists = phrase.split(), entry.phrase.split(), vetoes(self.lang)
        if table is self._shipped:
            return (phrase, entry.phrase) in approved(self.lang)
        doubtful = entry.risk >= MAX_COST or len(entry.phrase) >= len(phrase)
        return not (doubtful or lists.changes_facts(old, new) or lists.changes_form(old, new))

    def _risk(self, sentence: Sentence, table: Table, swap: Swap, entry: Paraphrase) -> float:
        phrase = " ".join(sentence.tokens[swap.start : swap.end])
        if not self._trusts(table, phrase, entry):
            return MAX_COST
        if table is not self._shipped:
            return entry.risk
        neighbours = sentence.token(swap.start - 1), sentence.token(swap.end)
        uses = approved(self.lang)[phrase, entry.phrase]
        return min(
            (use.risk for use in uses if use.allows(*neighbours, self.lang)), default=MAX_COST
        )

    def _mined(self, sentence: Sentence) -> Iterator[tuple[Table, Swap, Paraphrase]]:
        taken = {i for start, end, _ in self._matches(sentence) for i in range(start, end)}
        for start, end in sentence.spans(MAX_WORDS):
            if taken.isdisjoint(range(start, end)):
                for table in self.tables:
                    for entry in table.paraphrases(" ".join(sentence.tokens[start:end])):
                        if entry.monolingual >= (self.threshold or 0):
                            yield table, Swap(start, end, entry.phrase.split()), entry

    def _matches(self, sentence: Sentence) -> Iterator[tuple[int, int, Pair]]:
        for start, end in sentence.spans(max(map(len, self._pairs), default=0)):
            for pair in self._pairs.get(_folded(sentence.tokens[start:end]), ()):
                yield start, end, pair

    def _own(self, sentence: Sentence) -> Iterator[Substitution]:
        for start, end, (phrase, replacement) in self._matches(sentence):
            # A capital that both columns have, and the text has not, is only how cells were typed.
            if (
                phrase[0].isupper()
                and sentence.tokens[start].islower()
                and replacement[1:].islower()
            ):
                replacement = replacement.lower()
            swap = Swap(start, end, [replacement])
            yield Substitution(*sentence.written(sentence.fitted(swap) or swap), 0.0)


def _folded(tokens: Iterable[str]) -> tuple[str, ...]:
    return tuple(token.casefold() for token in tokens)


def _cheapest(text: str, arcs: Iterable[Substitution]) -> list[Substitution]:
    """Those that are shorter than what they replace, each at its least cost."""
    best = {arc[:3]: arc for arc in sorted(arcs, reverse=True)}
    return sorted(arc for arc in best.values() if measure(arc.text, "chars") < arc.end - arc.start)
