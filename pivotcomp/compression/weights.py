"""The few weights that rank edits. They were tuned on dev splits, and serve every language."""

import dataclasses
import math
from typing import NamedTuple

SAFE = 0.4
"""The most risk that a change may have if it does not serve to meet a budget."""

_MANY_WORDS = 10


class Evidence(NamedTuple):
    """What is known of one change. None stands for what was not asked."""

    damage: float  # to the parse; for a paraphrase, its table's doubt
    size: float = 0.0  # the share of the sentence's information that it drops
    pivots: float | None = None  # the join's surprise, through the pivots
    fluency: float | None = None  # the same, with nothing to translate


# What stands in for evidence that was not asked: a join's surprise, and its share without a pivot.
_TYPICAL_SURPRISE, _TYPICAL_SHARE = 5.0, 0.4


@dataclasses.dataclass(frozen=True)
class Weights:
    """A logistic model of whether a change goes wrong, and the price of lost information.

    Attributes:
        lost: for the whole of a sentence's information, in nats.
        ending: for its last word, so that an edit is seldom only a prefix.
        depth, position: how a word's information falls with each step down the tree, and along
            the sentence.
    """

    bias: float = -5.3
    damage: float = 1.6
    size: float = 1.8
    pivots: float = 0.05
    fluency: float = 0.3
    lost: float = 1.7
    ending: float = 0.25
    depth: float = 0.93
    position: float = 0.985

    def risk(self, evidence: Evidence) -> float:
        """Minus the log probability that the change is sound, so risks add up."""
        damage, size, pivots, fluency = evidence
        odds = self.bias + self.damage * math.sqrt(damage) + self.size * math.sqrt(size)
        pivots = _TYPICAL_SURPRISE if pivots is None else pivots
        fluency = _TYPICAL_SHARE * pivots if fluency is None else fluency
        # A join that reads better than the source is no proof that nothing was lost.
        odds += self.pivots * max(pivots, 0) + self.fluency * max(fluency, 0)
        return max(odds, 0) + math.log1p(math.exp(-abs(odds)))


def riskiest(words: int, cut: float) -> float:
    """The most risk that a change may have, in a sentence that must lose the share `cut`.

    Past it, a miss is better. A short sentence has little to spare, and a deep cut must be bold.
    """
    return 0.6 if words < _MANY_WORDS else 1.5 + 4 * min(max(cut - 0.25, 0), 0.25)
