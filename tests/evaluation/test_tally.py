import numpy as np
import pytest
import scipy.stats

from pivotcomp.evaluation.tally import average, paired_bootstrap


def test_average_is_a_ratio_of_sums_over_the_rows_that_have_the_measure():
    scores = average([{"R2-F1": (100, 2), "TER": (0.5, 1)}, {"R2-F1": (0, 8)}])
    assert (scores["R2-F1"], scores["TER"], scores["whole"]) == (10, 0.5, None)


def test_the_interval_is_the_paired_t_interval_on_normal_data():
    rng = np.random.default_rng(1)
    second = rng.normal(50, 20, 300)
    first = second + rng.normal(1, 3, 300)
    rows = ([{"RS-R": (value, 1)} for value in system] for system in (first, second))
    found = paired_bootstrap(*rows)["RS-R"]
    low, high = scipy.stats.ttest_rel(first, second).confidence_interval()
    assert found["difference"] == pytest.approx(np.mean(first - second))
    assert (found["low"], found["high"]) == pytest.approx((low, high), abs=0.05)


def test_a_system_does_not_differ_from_itself():
    rows = [{"R2-F1": (10 * i, i + 1)} for i in range(9)]
    assert paired_bootstrap(rows, rows) == {"R2-F1": {"difference": 0, "low": 0, "high": 0}}
