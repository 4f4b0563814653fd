import numpy as np
import pytest

from pivotcomp import Budget, PivotcompError


@pytest.mark.parametrize(
    ("budget", "source", "limit", "unit"),
    [
        (Budget(rate=0.29), "x" * 100, 29, "chars"),
        (Budget(rate=np.float64(0.75)), "x" * 11, 8, "chars"),
        (Budget(rate=1), "cafe\u0301 ", 5, "chars"),
        (Budget(rate=0.5, unit="words"), " a  b\tc d e", 2, "words"),
        (Budget(max_words=7), "a", 7, "words"),
        (Budget(max_bytes=np.int64(75)), "a", 75, "bytes"),
    ],
)
def test_limits(budget, source, limit, unit):
    assert (budget.limit(source), budget.unit) == (limit, unit)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rate": 0.5, "max_chars": 9},
        *({"rate": rate} for rate in (0, 75, float("nan"), "0.5", True)),
        *({"max_chars": count} for count in (0, -1, 2.5)),
        {"rate": 0.5, "unit": "bytes"},
        {"max_chars": 9, "unit": "words"},
    ],
    ids=str,
)
def test_bad_budgets_are_refused(options):
    with pytest.raises(PivotcompError):
        Budget(**options)
