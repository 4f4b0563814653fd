"""From what is known of a pair to the risk of using it."""

import numpy as np

from pivotcomp.tightening.contexts import frame_overlap
from pivotcomp.tightening.sparse_rows import Matrix, divided, dot_products, without_small

# A logistic regression on the logarithms, fitted to which English, French and German pairs were
# approved. Raw counts, and the agreement of each pivot language alone, added nothing to these.
_WEIGHTS = {"overlap": 1.5, "variety": 0.75, "left": 1.2, "right": 2.5}
_BIAS = -0.9
_LEAST_SHARE = 0.002


def risks(
    translations: Matrix,
    totals: np.ndarray,
    contexts: tuple[Matrix, Matrix],
    first: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    """[pairs] higher for worse. At 4, a pair is as likely to be refused as approved.

    The evidence:
        overlap: how alike the two phrases' translations are, in both directions at once.
        variety: how many translations they share, in all pivot languages. Noise seldom repeats.
        left, right: how alike the grammatical words beside them are.
    """
    shares = without_small(divided(translations, totals), _LEAST_SHARE)
    evidence = {
        "overlap": dot_products(shares.sqrt(), first, second) + 0.01,
        "variety": dot_products(shares.sign(), first, second) + 1,
        "left": frame_overlap(contexts[0], first, second) + 0.01,
        "right": frame_overlap(contexts[1], first, second) + 0.01,
    }
    log_odds = _BIAS + sum(weight * np.log(evidence[name]) for name, weight in _WEIGHTS.items())
    return np.asarray(4 - 2 * log_odds)
