"""Running text whose parts have limits of their own."""

import dataclasses
from collections.abc import Sequence


@dataclasses.dataclass(frozen=True, kw_only=True)
class Passage:
    """One or more sentences, cut into parts such as a subtitle's cues. A paragraph is one part.

    Attributes:
        parts: joined by blanks, they are the text. Words stay in their part.
        limits: for each part, in `unit`; None asks for whatever can safely be saved.
        keep: terms that must survive wherever they occur.
    """

    parts: Sequence[str]
    limits: Sequence[int | None]
    unit: str = "chars"
    keep: Sequence[str] = ()
