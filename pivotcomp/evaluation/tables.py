"""Reports as text. The tables are Markdown, aligned so that they read well in a terminal too."""

from collections.abc import Mapping, Sequence
from typing import Any

from pivotcomp.evaluation.measures import MEASURES

_FRACTIONS = ("char-CR", "word-CR", "TER")
_DOMAIN_MEASURES = ("RS-R", "D2-R", "R2-F1", "whole", "entailed", "char-CR", "word-CR", "TER")


def table(header: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    """A table whose first `labels` columns are text, and the rest figures."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * (width - 1) + ("-" if i < labels else ":") for i, width in enumerate(widths)]

    def line(cells: Sequence[str]) -> str:
        sized = enumerate(zip(cells, widths, strict=True))
        return f"| {' | '.join(c.ljust(w) if i < labels else c.rjust(w) for i, (c, w) in sized)} |"

    return "\n".join(map(line, [header, rule, *rows]))


def figure(name: str, value: float | None) -> str:
    """The value of the measure `name`, or a dash for none."""
    return "-" if value is None else f"{value:.{3 if name in _FRACTIONS else 2}f}"


def format_report(report: Mapping[str, Any]) -> str:
    """What `report.evaluate` found."""
    parts = [f"Sentences: {report['n']}", _overall(report)]
    if report["jackknife"]:
        parts.append(
            "human: each writer against the others. "
            "jackknife: the system against those same references."
        )
    if len(report["domains"]) > 1:
        parts.append(_by_domain(report))
    if report["comparison"]:
        parts.append(_comparison(report["comparison"]))
    if report["left_out"]:
        parts.append(format_left_out(report["left_out"]))
    return "\n\n".join(parts)


def format_left_out(left_out: Mapping[str, str]) -> str:
    """A line for each reason, with the measures that it applies to."""
    names: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        names.setdefault(reason, []).append(name)
    return "\n".join(f"Left out of this report: {', '.join(n)} ({r})" for r, n in names.items())


def _overall(report: Mapping[str, Any]) -> str:
    columns = {"system": report, "other": report["other"]}
    columns[f"prefix {report['prefix_rate']:.2f}"] = report["prefix"]
    columns |= {name: report[name] for name in ("human", "jackknife")}
    shown = {label: scores for label, scores in columns.items() if scores}
    rows = [
        [name, *(figure(name, scores[name]) for scores in shown.values())]
        for name in MEASURES
        if report[name] is not None
    ]
    return table(["", *shown], rows)


def _by_domain(report: Mapping[str, Any]) -> str:
    names = [name for name in _DOMAIN_MEASURES if report[name] is not None]
    rows = [
        [domain, label, str(summary["n"]), *(figure(name, scores[name]) for name in names)]
        for domain, summary in report["domains"].items()
        for label in ("system", "other", "prefix", "human")
        if (scores := summary.get(label, summary))
    ]
    return table(["domain", "", "n", *names], rows, labels=2)


def _comparison(comparison: Mapping[str, Mapping[str, float]]) -> str:
    rows = [
        [
            name,
            *(figure(name, interval[key]) for key in ("difference", "low", "high")),
            "no" if interval["low"] <= 0 <= interval["high"] else "yes",
        ]
        for name, interval in comparison.items()
    ]
    return table(["", "system - other", "95% from", "to", "significant"], rows)
