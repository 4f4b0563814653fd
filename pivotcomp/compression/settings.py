"""A compressor's options, checked before any model is loaded."""

import dataclasses
from collections.abc import Sequence

from pivotcomp.compression.budget import check_count, check_rate
from pivotcomp.errors import UsageError
from pivotcomp.files import StrPath

METHODS = ("auto", "edit", "rewrite", "tighten", "delete", "prefix")
WITHOUT_TRANSLATORS = ("tighten", "delete", "prefix")
PRECISIONS = ("float32", "bfloat16", "int8")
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
    keep: Sequence[str]
    syntax: StrPath | None
    paraphrases: Sequence[StrPath]
    threshold: float | None
    no_delete: bool

    def __post_init__(self) -> None:
        for name, choices in (("method", METHODS), ("precision", PRECISIONS)):
            if (value := getattr(self, name)) not in choices:
                raise UsageError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name in ("pivots", "beam", "nbest"):
            check_count(name, getattr(self, name), MAX_BEAM)
        check_count("the batch size", self.batch_size)
        if self.pivot_rate is not None:
            check_rate("the pivot rate", self.pivot_rate)
            if not self.dual:
                raise UsageError("a pivot rate is for the dual step; add --dual")
        if not all(isinstance(term, str) and term.strip() for term in self.keep):
            raise UsageError("a term to keep must be text, and not blank")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise UsageError(f"the threshold is a cosine from 0 to 1, not {self.threshold!r}")
        self._check_method()

    def _check_method(self) -> None:
        editing = ("auto", "edit")
        for flag, given, methods in (
            ("--soft", self.soft, ("auto", "rewrite")),
            ("--dual", self.dual, (*editing, "rewrite")),
            ("--no-delete", self.no_delete, (*editing, "tighten")),
            ("--paraphrases", self.paraphrases, (*editing, "tighten")),
            ("--threshold", self.threshold is not None, (*editing, "tighten")),
        ):
            if given and self.method not in methods:
                raise UsageError(
                    f"{flag} is for --method {' or '.join(methods)}, not {self.method}"
                )
        if self.soft and self.no_delete:
            raise UsageError("--soft rewrites freely, so it cannot go with --no-delete")

    @property
    def needs_translators(self) -> bool:
        return self.method not in WITHOUT_TRANSLATORS

    @property
    def needs_budget(self) -> bool:
        """Substitutions alone can run with none, and save what they safely can."""
        return not (self.no_delete or self.method == "tighten")
