"""The few weights that rank edits. They were tuned on dev splits, and serve every language."""

import dataclasses
import math
from typing import NamedTuple


class Evidence(NamedTuple):
    """What is known of one change. None stands for what was not asked."""

    damage: float  # to the parse; for a paraphrase, its table's doubt
    ending: bool = False  # whether it drops the sentence's last word
    pivots: float | None = None  # the join's surprise, through the pivots
    fluency: float | None = None  # the same, with nothing to translate


# What stands in for evidence that was not asked: a join's surprise, and its share without a pivot.
_TYPICAL_SURPRISE, _TYPICAL_SHARE = 5.0, 0.4


@dataclasses.dataclass(frozen=True)
class Weights:
    """A logistic model of whether a change goes wrong, and the price of lost information.

    Attributes:
        lost: for the whole of a sentence's information, in nats.
        depth, position: how a word's information falls with each step down the tree, and along
            the sentence.
    """

    bias: float = -4.8
    damage: float = 1.6
    ending: float = 0.6
    pivots: float = 0.05
    fluency: float = 0.3
    lost: float = 2.0
    depth: float = 0.93
    position: float = 0.985

    def risk(self, evidence: Evidence) -> float:
        """Minus the log probability that the change is sound, so risks add up."""
        damage, ending, pivots, fluency = evidence
        odds = self.bias + self.damage * math.sqrt(damage) + self.ending * ending
        pivots = _TYPICAL_SURPRISE if pivots is None else pivots
        fluency = _TYPICAL_SHARE * pivots if fluency is None else fluency
        # A join that reads better than the source is no proof that nothing was lost.
        odds += self.pivots * max(pivots, 0) + self.fluency * max(fluency, 0)
        return max(odds, 0) + math.log1p(math.exp(-abs(odds)))
