"""The baseline that every score must be read against: the first words of the source."""

import bisect
import math
import statistics
from collections.abc import Sequence

from pivotcomp.text import measure


def kept(source: str, output: str, unit: str = "chars") -> float:
    """The compression rate, counted as budgets are."""
    return measure(output, unit) / max(1, measure(source, unit))


def word_prefixes(sources: Sequence[str], rate: float) -> list[str]:
    """The first `rate` of each source's words, to the nearest word and at least one."""
    sentences = (source.split() for source in sources)
    return [" ".join(words[: max(1, math.floor(len(words) * rate + 0.5))]) for words in sentences]


def matching_rate(sources: Sequence[str], outputs: Sequence[str]) -> float:
    """The rate, in hundredths, whose prefixes keep as many characters as `outputs` do."""
    target = _character_rate(sources, outputs)

    def excess(rate: float) -> float:
        return _character_rate(sources, word_prefixes(sources, rate)) - target

    rates = [hundredths / 100 for hundredths in range(1, 101)]
    above = bisect.bisect_right(rates, 0.0, key=excess)
    return min(rates[max(0, above - 1) : above + 1], key=lambda rate: abs(excess(rate)))


def _character_rate(sources: Sequence[str], outputs: Sequence[str]) -> float:
    pairs = zip(sources, outputs, strict=True)
    return statistics.fmean(kept(source, output) for source, output in pairs)
