"""The paths through the lattice that fit, cheapest first, mended and guarded."""

import dataclasses
import functools
import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pivotcomp.compression import guards
from pivotcomp.compression.edit.cuts import Cut
from pivotcomp.compression.edit.mending import Mender
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.compression.weights import Evidence, Weights
from pivotcomp.syntax.words import split_words
from pivotcomp.text import measure

DRAFTS = 24
"""How many a sentence gets, beside one for each alternative that is asked for."""

_MOST_CUTS = 300
_LEVELS = 24
_PER_LEVEL = 6
_FITTING = 160
_CONTENT = ("NOUN", "PROPN", "VERB", "ADJ", "NUM", "X", "SYM")


@dataclasses.dataclass(frozen=True)
class Draft:
    """An edit of a sentence."""

    pieces: tuple[str, ...]
    cuts: Sequence[Cut]

    @property
    def text(self) -> str:
        return " ".join(self.pieces)


class _Path(NamedTuple):
    cost: float
    cuts: int  # a bit for each
    dropped: int  # a bit for each word
    saved: tuple[int, ...]  # in each piece, at most what it needs


class Drafter:
    """Combines one sentence's cuts, by what is known of them before a translator reads them."""

    def __init__(
        self, sentence: Sentence, cuts: Iterable[Cut], unit: str, weights: Weights
    ) -> None:
        self.sentence, self.unit, self.mender = sentence, unit, Mender(sentence)
        self.lengths = [measure(piece, unit) for piece in sentence.pieces]
        self._weights = weights
        allowed = [cut for cut in cuts if cut.dropped.isdisjoint(sentence.protected)]
        self._cuts = heapq.nsmallest(_MOST_CUTS, allowed, key=lambda cut: cut.damage)

    def forbid(self, cuts: Iterable[Cut]) -> None:
        """Takes cuts out of the lattice."""
        forbidden = set(cuts)
        self._cuts = [cut for cut in self._cuts if cut not in forbidden]

    def measure(self, draft: Draft) -> list[int]:
        """The length of each piece."""
        return [measure(piece, self.unit) for piece in draft.pieces]

    def evidence(self, cuts: Sequence[Cut]) -> Evidence:
        """What is known of cuts that are judged as one."""
        return Evidence(sum(cut.damage for cut in cuts), sum(map(self._lost, cuts)))

    def price(self, cut: Cut) -> float:
        """For what it loses, even if it is sound."""
        ending = self.sentence.real[-1] in cut.dropped and not cut.text
        return self._weights.lost * self._lost(cut) + self._weights.ending * ending

    def cost(self, cuts: Iterable[Cut], size: float = 1.0) -> float:
        """The cuts' risk, and the price of what they lose of a sentence of that relative size."""
        risk = self._weights.risk
        return sum(risk(self.evidence([cut])) + size * self.price(cut) for cut in cuts)

    def fitting(self, limits: Sequence[int], alternatives: int, worst: float) -> list[Draft]:
        """The best drafts within the limits. No cut does more damage than `worst`.

        A piece that is within its limit already stays as it is. Only to make up the number of
        `alternatives` does a draft have a cut that it could do without, and those come last.
        """
        needs = self._needs(limits)
        found: dict[tuple[str, ...], Draft] = {}
        enough: list[int] = []
        wasteful: list[_Path] = []

        def take(path: _Path) -> None:
            for draft in self._write_path(path, needs):
                if draft.pieces not in found and self._saves(draft, needs) and self._passes(draft):
                    found[draft.pieces] = draft
                    enough.append(path.cuts)

        for path in self._paths(needs, worst)[-1]:
            if any(path.cuts & other == other for other in enough):
                wasteful.append(path)
            elif len(found) < DRAFTS + alternatives:
                take(path)
        for path in wasteful[: 2 * (alternatives - 1)]:
            take(path)
        return list(found.values())

    def cheapest(self, limits: Sequence[int], worst: float) -> Draft | None:
        """The first of `fitting`, without the work of writing the others."""
        needs = self._needs(limits)
        drafts = (
            d for path in self._paths(needs, worst)[-1] for d in self._write_path(path, needs)
        )
        return next((d for d in drafts if self._saves(d, needs) and self._passes(d)), None)

    def ladder(self, needs: Sequence[int], worst: float) -> list[Draft]:
        """The best drafts for each amount saved, up to `needs`."""
        rungs, levels = [], self._paths(needs, worst)
        for paths in levels:
            drafts = (
                draft for path in paths if path.cuts for draft in self._write_path(path, needs)
            )
            for draft in filter(self._passes, drafts):
                rungs.append(draft)
                if paths is not levels[-1] or self._saves(draft, needs):
                    break
        return rungs

    def singles(self) -> list[Draft]:
        """Each cut alone, if it saves anything."""
        drafts = (draft for cut in self._cuts for draft in self._write([cut]))
        return [d for d in drafts if sum(self.measure(d)) < sum(self.lengths) and self._passes(d)]

    def combine(self, cuts: Sequence[Cut]) -> Draft | None:
        """The cuts together, if they can be made so. None may stand next to another."""
        spans = sorted((min(cut.dropped), max(cut.dropped)) for cut in cuts)
        if any(start <= end + 1 for (_, end), (start, _) in itertools.pairwise(spans)):
            return None
        return next(filter(self._passes, self._write(cuts)), None)

    def _needs(self, limits: Sequence[int]) -> list[int]:
        return [max(length - limit, 0) for length, limit in zip(self.lengths, limits, strict=True)]

    def _saves(self, draft: Draft, needs: Sequence[int]) -> bool:
        rows = zip(self.lengths, self.measure(draft), needs, strict=True)
        return all(old - new >= need for old, new, need in rows)

    def _paths(self, needs: Sequence[int], worst: float) -> list[list[_Path]]:
        """A knapsack that keeps the best few paths at each level of saving. The last level fits."""
        total = max(sum(needs), 1)
        top = min(total, _LEVELS)
        levels: list[list[_Path]] = [[] for _ in range(top + 1)]
        levels[0].append(_Path(0.0, 0, 0, (0,) * len(needs)))
        bars = [math.inf] * (top + 1)
        for number, cut in enumerate(self._cuts):
            pieces = {self.sentence.piece_of[index] for index in cut.dropped}
            if cut.damage > worst or not all(needs[piece] for piece in pieces):
                continue
            saving, dropped = self._saving(cut), sum(1 << index for index in cut.dropped)
            dropped |= sum(1 << i for i in cut.moved) if len(cut.moved) == 1 else 0
            cost = self.cost([cut])
            for path in [path for paths in levels for path in paths if not path.dropped & dropped]:
                saved = tuple(map(min, needs, map(int.__add__, path.saved, saving)))
                level = sum(saved) * top // total
                if path.cost + cost < bars[level]:
                    longer = path.cost + cost, path.cuts | 1 << number, path.dropped | dropped
                    levels[level].append(_Path(*longer, saved))
            for level, paths in enumerate(levels):
                room = _FITTING if level == top else _PER_LEVEL
                if len(paths) > room:
                    paths[:] = sorted(paths)[:room]
                    bars[level] = paths[-1].cost
        return [sorted(paths) for paths in levels]

    def _saving(self, cut: Cut) -> list[int]:
        """In each piece. It counts the marks beside the cut, so it is never too low."""
        sentence, saving = self.sentence, [0] * len(self.lengths)
        near = {index + step for index in cut.dropped for step in (-1, 1) if not cut.text}
        marks = near.intersection(range(len(sentence.words) - 1)).difference(sentence.real)
        for index in cut.dropped | marks:
            word = sentence.words[index]
            start = sentence.words[index - 1].end if index else word.start
            text = sentence.text[start : word.end] + ("" if index else " ")
            spaced = self.unit != "words" or text != word.text or index in cut.dropped
            saving[sentence.piece_of[index]] += measure(text, self.unit) * spaced
        if cut.text:
            saving[sentence.piece_of[min(cut.dropped)]] -= measure(f" {cut.text}", self.unit)
        return [max(amount, 0) for amount in saving]

    def _lost(self, cut: Cut) -> float:
        return 0.0 if cut.text else sum(self._information[index] for index in cut.dropped)

    @functools.cached_property
    def _information(self) -> dict[int, float]:
        """Each word's share. Rare words carry most, and more when early and high in the tree."""
        sentence, shares = self.sentence, {}
        for place, index in enumerate(sentence.real):
            if sentence.parse:
                share = sentence.tree.rarity[index] * (
                    1 if sentence.tree.tags[index] in _CONTENT else 0.5
                )
                share *= self._weights.depth ** len(sentence.ancestors(index))
            else:
                share = min(len(sentence.words[index].text), 8) / 8
            share *= 0.3 if sentence.folded[index] in sentence.lists.fillers else 1
            shares[index] = 0.02 + share * self._weights.position**place
        total = sum(shares.values())
        return {index: float(share / total) for index, share in shares.items()}

    def _write_path(self, path: _Path, needs: Sequence[int]) -> Iterator[Draft]:
        for draft in self._write([cut for n, cut in enumerate(self._cuts) if path.cuts >> n & 1]):
            changes = zip(needs, draft.pieces, self.sentence.pieces, strict=True)
            if all(need or new == old for need, new, old in changes):
                yield draft

    def _write(self, cuts: Sequence[Cut]) -> Iterator[Draft]:
        gone = frozenset().union(*(cut.dropped for cut in cuts))
        if not any(cut.moved and (cut.to in gone or gone.issuperset(cut.moved)) for cut in cuts):
            for pieces in self.mender.write(cuts):
                yield Draft(pieces, cuts)

    def _passes(self, draft: Draft) -> bool:
        """A paraphrase answers for its own words, so the guards see those that it replaced."""
        sentence, text = self.sentence, draft.text
        deletions = [cut for cut in draft.cuts if not cut.text]
        if len(deletions) < len(draft.cuts):
            plain = self.mender.write(deletions)
            if not plain:
                return False
            text = " ".join(plain[0])
        kept = set(sentence.real).difference(*(cut.dropped for cut in deletions))
        words = [word.text for word in split_words(text, sentence.lang)]
        return not guards.objection(sentence, guards.Change(text, words, kept, ()))
