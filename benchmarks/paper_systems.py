"""The systems in the 2018 paper's tables, and ours, each as the options of a `Compressor`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pivotcomp.translators.packs import Pack

Options = dict[str, Any]

MANY_PIVOTS = 10
OURS = ("auto", "rewrite")


def pivot_languages(lang: str) -> list[str]:
    return ["de", "fr"] if lang == "en" else ["en"]


def systems(lang: str, packs: Sequence[Pack], is_duc: bool) -> dict[str, Options]:
    """By the name of their rows, in the tables' order."""
    found = {}
    for pack in packs:
        if pack.is_supervised and (own := pack.languages[0]) in (lang, "en"):
            name = "ABS" if pack.architecture.length_input == "none" else "LenInit"
            name += "" if own == lang else "_en"
            name += f", {Path(pack.name).name}" if name in found else ""
            found[name] = {"model": pack.name, "soft": True}
    for pivot in pivot_languages(lang):
        found.update(_pivoting(pivot, is_duc))
    for pack in packs:
        if not pack.is_supervised and lang in pack.languages:
            for name, options in _pivoting(pack.other_language(lang), is_duc):
                found[f"{name}, {Path(pack.name).name}"] = options | {"model": pack.name}
    return found | {method: {"method": method} for method in OURS}


def _pivoting(pivot: str, is_duc: bool) -> Iterator[tuple[str, Options]]:
    """SP in one step and in two. MP is slow, and takes only the steps that the paper gave it."""
    for kind, dual in ("SP", False), ("SP", True), ("MP", is_duc):
        options = {"pivot": pivot, "pivots": 1 if kind == "SP" else MANY_PIVOTS, "dual": dual}
        yield f"{kind} {pivot}{' dual' * dual}", options | {"soft": True}
