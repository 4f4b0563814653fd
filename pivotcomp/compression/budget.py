"""The limit on a compression's length."""

import dataclasses
import math
import numbers
from fractions import Fraction

from pivotcomp.errors import UsageError
from pivotcomp.text import measure

_UNIT_OF = {"max_chars": "chars", "max_words": "words", "max_bytes": "bytes"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Budget:
    """A hard limit on the final text. Give exactly one of `rate` and the three maxima.

        Budget(rate=0.7)                 # 70% of each sentence's characters, rounded down
        Budget(rate=0.7, unit="words")
        Budget(max_chars=42)

    Characters are code points after NFC, blanks included; words are blank-separated; bytes are
    UTF-8. After construction, `unit` is the unit of whichever limit was given.
    """

    rate: float | None = None
    unit: str = ""
    max_chars: int | None = None
    max_words: int | None = None
    max_bytes: int | None = None

    def __post_init__(self) -> None:
        given = [name for name in ("rate", *_UNIT_OF) if getattr(self, name) is not None]
        if len(given) != 1:
            raise UsageError("give one budget: rate, max_chars, max_words or max_bytes")
        (name,) = given
        if name == "rate":
            check_rate("the rate", self.rate)
            units = ["chars", "words"]
        else:
            check_count(name, getattr(self, name))
            units = [_UNIT_OF[name]]
        if self.unit and self.unit not in units:
            raise UsageError(
                f"{name} counts {' or '.join(units)}, so the unit cannot be {self.unit}"
            )
        object.__setattr__(self, "unit", self.unit or units[0])

    def limit(self, source: str) -> int:
        """The most that a compression of `source` may measure."""
        if self.rate is None:
            return int(getattr(self, f"max_{self.unit}"))
        # As a decimal, since 0.29 * 100 is a little under 29 in floating point.
        return math.floor(Fraction(str(self.rate)) * measure(source, self.unit))


def check_rate(name: str, value: object) -> None:
    """Refuses what is not a share of a length."""
    if isinstance(value, bool) or not (isinstance(value, numbers.Real) and 0 < float(value) <= 1):
        raise UsageError(f"{name} must be above 0 and at most 1, such as 0.75, not {value!r}")


def check_count(name: str, value: object, most: float = math.inf) -> None:
    """Refuses what is not a whole number from 1 to `most`."""
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not (whole and isinstance(value, numbers.Real) and 1 <= float(value) <= most):
        bounds = "of at least 1" if most == math.inf else f"from 1 to {most}"
        raise UsageError(f"{name} must be a whole number {bounds}, not {value!r}")
