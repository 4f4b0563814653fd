"""What comes back for each sentence."""

import dataclasses
from typing import Any, Literal

Status = Literal["shortened", "fits", "skipped", "missed"]


@dataclasses.dataclass(frozen=True)
class Pivot:
    """A translation of the source, and its share of the mixture."""

    text: str
    weight: float


@dataclasses.dataclass(frozen=True)
class Alternative:
    """One of the N best compressions."""

    text: str
    score: float


@dataclasses.dataclass(frozen=True, kw_only=True)
class Result:
    """One sentence's outcome.

    Attributes:
        text: the compression if `status` is `shortened`; if it is `missed`, the shortest safe
            version; and otherwise the source as it came.
        status: `shortened`; `fits`, if it was within the budget already; `skipped`, if it is not
            prose; or `missed`, if nothing that fits was found.
        budget: the limit for this sentence, in `unit`.
        length: of `text`, in `unit`.
        score: higher is better, among one sentence's alternatives; None if no model wrote `text`.
        alternatives: the N best, with `text` first; empty if no model wrote `text`.
    """

    source: str
    text: str
    status: Status
    unit: str
    budget: int | None
    length: int
    score: float | None = None
    pivots: list[Pivot] = dataclasses.field(default_factory=list)
    alternatives: list[Alternative] = dataclasses.field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The record that `--json` prints."""
        return dataclasses.asdict(self)
