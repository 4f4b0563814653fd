"""A human study's results: mean ratings and t-tests, as in the 2018 paper's Table 5."""

import collections
import itertools
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.stats

from pivotcomp.evaluation.prefix import kept
from pivotcomp.evaluation.sheets import Ratings
from pivotcomp.evaluation.study import Entry, Study
from pivotcomp.evaluation.tables import figure, table

# A system's grade for each sentence that was rated.
Grades = dict[int, float]


def summarize(study: Study, sheets: Sequence[Ratings]) -> dict[str, Any]:
    """Each system's means, and a paired t-test for each pair of systems and each criterion.

    Raters are averaged first: their grades of one compression are not independent samples.
    """
    given = collections.defaultdict(list)
    for sheet in sheets:
        for cell, rating in sheet.items():
            given[cell].append(rating)
    means = {cell: statistics.fmean(ratings) for cell, ratings in given.items()}
    grades = {system: _grades(study, system, means) for system in study.systems}
    return {
        "raters": len(sheets),
        "ratings": sum(map(len, sheets)),
        "unrated": len(study.entries) * len(study.criteria) - len(means),
        "systems": {system: _means(study, system, grades[system]) for system in study.systems},
        "tests": [
            {"first": first, "second": second, "criterion": criterion}
            | _t_test(grades[first][criterion], grades[second][criterion])
            for first, second in itertools.combinations(study.systems, 2)
            for criterion in grades[first]
        ],
    }


def _grades(study: Study, system: str, means: Ratings) -> dict[str, Grades]:
    """By criterion, with `average` for the sentences that are rated on all of them."""
    grades: dict[str, Grades] = {criterion: {} for criterion in [*study.criteria, "average"]}
    for name, entry in _entries(study, system).items():
        rated = {c: means[name, c] for c in study.criteria if (name, c) in means}
        if len(rated) == len(study.criteria):
            rated["average"] = statistics.fmean(rated.values())
        for criterion, grade in rated.items():
            grades[criterion][entry.sentence] = grade
    return grades


def _entries(study: Study, system: str) -> dict[str, Entry]:
    return {name: entry for name, entry in study.entries.items() if system in entry.systems}


def _means(study: Study, system: str, grades: dict[str, Grades]) -> dict[str, float | None]:
    rated = set().union(*grades.values())
    entries = [entry for entry in _entries(study, system).values() if entry.sentence in rated]
    return {
        "n": len(rated),
        **{criterion: _mean(values.values()) for criterion, values in grades.items()},
        "char-CR": _mean(kept(entry.source, entry.compression) for entry in entries),
    }


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return statistics.fmean(listed) if listed else None


def _t_test(first: Grades, second: Grades) -> dict[str, Any]:
    """t and p are None where the differences do not vary, and so give no standard error."""
    differences = [first[i] - second[i] for i in sorted(first.keys() & second.keys())]
    result = {"n": len(differences), "difference": _mean(differences), "t": None, "p": None}
    if differences and np.ptp(differences) > 1e-9:
        test = scipy.stats.ttest_1samp(differences, 0.0)
        result |= {"t": float(test.statistic), "p": float(test.pvalue)}
    return result


def format_summary(summary: Mapping[str, Any]) -> str:
    """What `summarize` found, as text."""
    columns = [name for name in next(iter(summary["systems"].values()), {}) if name != "n"]
    means = [
        [system, str(values["n"]), *(figure(name, values[name]) for name in columns)]
        for system, values in summary["systems"].items()
    ]
    tests = [
        [
            f"{test['first']} - {test['second']}",
            test["criterion"],
            str(test["n"]),
            *(figure(name, test[name]) for name in ("difference", "t")),
            "-" if test["p"] is None else f"{test['p']:.2g}",
        ]
        for test in summary["tests"]
    ]
    return "\n\n".join(
        [
            "Raters: {raters}. Ratings: {ratings}. Cells that nobody rated: {unrated}.".format_map(
                summary
            ),
            table(["system", "n", *columns], means),
            table(["paired t-test", "criterion", "n", "difference", "t", "p"], tests, labels=2),
        ]
    )
