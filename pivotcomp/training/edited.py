"""Pairs whose target was edited down, to teach the length input what to leave out.

In plain bitext the source already says how long its translation is, so a model that is asked for
less just stops early.
"""

import itertools
import logging
import random
from collections.abc import Callable, Iterable, Iterator, Sequence

from pivotcomp.training.bitext import Pair

logger = logging.getLogger(__name__)

Edit = Callable[[str, Sequence[str], Sequence[float]], Sequence[str] | None]
"""Shortens texts of a language to those rates. A text that it cannot shorten comes back empty, and
a language that it cannot read gives None."""

_RATES = (0.5, 0.95)
_FEWEST_WORDS = 6
_AT_ONCE = 256


def edited_pairs(pairs: Iterable[Pair], lang: str, edit: Edit, seed: int) -> Iterator[Pair]:
    """Those of the pairs whose second text, which is in `lang`, could be shortened."""
    generator = random.Random(seed)
    usable = (pair for pair in pairs if len(pair[1].split()) >= _FEWEST_WORDS)
    while chunk := list(itertools.islice(usable, _AT_ONCE)):
        sources, targets = zip(*chunk, strict=True)
        shorter = edit(lang, targets, [generator.uniform(*_RATES) for _ in chunk])
        if shorter is None:
            logger.warning(
                f"{lang} has no syntax model, so its targets are not edited down; "
                "--config.lengthen also teaches leaving out"
            )
            return
        yield from (pair for pair in zip(sources, shorter, strict=True) if pair[1])
