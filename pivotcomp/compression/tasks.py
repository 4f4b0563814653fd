"""What every method is asked for, and what it gives back."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.compression.result import Pivot
from pivotcomp.text import measure


@dataclasses.dataclass(frozen=True)
class Task:
    """A passage's sentences, and what each of its parts must save.

    Attributes:
        parts: for each sentence, the part that each of its pieces is in.
        needs: for each part, in `unit`. None asks for whatever can safely be saved.
    """

    sentences: Sequence[Sentence]
    parts: Sequence[Sequence[int]]
    needs: Sequence[int | None]
    unit: str

    def is_open(self, sentence: int) -> bool:
        """Whether the sentence is in a part that is to be shortened."""
        return any(self.needs[part] != 0 for part in self.parts[sentence])

    @functools.cached_property
    def deepest_cut(self) -> float:
        """The largest share of itself that a part must save."""
        lengths = [0] * len(self.needs)
        for sentence, parts in zip(self.sentences, self.parts, strict=True):
            for piece, part in zip(sentence.pieces, parts, strict=True):
                lengths[part] += measure(piece, self.unit)
        return max((need or 0) / max(n, 1) for need, n in zip(self.needs, lengths, strict=True))

    def even_shares(self) -> Iterator[tuple[int, int | None]]:
        """Each open sentence, and a limit by which all save at one rate. They are of one piece."""
        lengths = [measure(sentence.text, self.unit) for sentence in self.sentences]
        left, needs = [0] * len(self.needs), list(self.needs)
        for (part,), length in zip(self.parts, lengths, strict=True):
            left[part] += length
        for index, ((part,), length) in enumerate(zip(self.parts, lengths, strict=True)):
            if (need := needs[part]) is None:
                yield index, None
            elif share := need * length // left[part]:
                yield index, max(length - share, 0)
                needs[part] = need - share
            left[part] -= length


class Version(NamedTuple):
    """One way to write a sentence. Higher scores are better; None if no model scored it."""

    pieces: Sequence[str]
    score: float | None


@dataclasses.dataclass
class Outcome:
    """A sentence's versions, best first. With none, it stays as it is."""

    versions: Sequence[Version] = ()
    pivots: Sequence[Pivot] = ()


def no_outcomes(tasks: Sequence[Task]) -> list[list[Outcome]]:
    """One for each sentence of each task, to be filled in."""
    return [[Outcome() for _ in task.sentences] for task in tasks]
