"""A compressor's options, checked before any model is loaded."""

import dataclasses

from pivotcomp.compression.budget import check_count, check_rate
from pivotcomp.errors import UsageError

METHODS = ("auto", "rewrite")
PRECISIONS = ("float32", "bfloat16")
BEAM = 4
BATCH_SIZE = 32
MAX_BEAM = 100


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """How to search. `Compressor` explains the fields."""

    method: str
    pivots: int
    beam: int
    dual: bool
    pivot_rate: float | None
    soft: bool
    nbest: int
    precision: str
    batch_size: int

    def __post_init__(self) -> None:
        for name, choices in (("method", METHODS), ("precision", PRECISIONS)):
            if (value := getattr(self, name)) not in choices:
                raise UsageError(f"{name} must be {' or '.join(choices)}, not {value!r}")
        for name in ("pivots", "beam", "nbest"):
            check_count(name, getattr(self, name), MAX_BEAM)
        check_count("the batch size", self.batch_size)
        if self.pivot_rate is not None:
            check_rate("the pivot rate", self.pivot_rate)
            if not self.dual:
                raise UsageError("a pivot rate is for the dual step; add --dual")
