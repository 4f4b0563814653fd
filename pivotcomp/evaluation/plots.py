"""The 2018 paper's Figure 1: output lengths at several rates, against the vanilla system."""

import importlib.util
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.evaluation.prefix import kept
from pivotcomp.files import StrPath, atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = (".png", ".svg", ".pdf")
_UNITS = {"chars": "characters", "words": "words"}
_LONGEST = 1.5
# The edges fall between round rates, so that outputs on target land in the middle of one bar.
_BINS = np.arange(-0.025, _LONGEST + 0.05, 0.05)


def check_plot(path: StrPath) -> None:
    """Fails now if the plot could not be saved, rather than after the decoding that it needs."""
    if Path(path).suffix.lower() not in _FORMATS:
        raise UsageError(f"{path}: a plot's name must end in one of {', '.join(_FORMATS)}")
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise PivotcompError(f"{path}: cannot write it: expected a file in a folder that exists")
    if importlib.util.find_spec("matplotlib") is None:
        raise PivotcompError('a plot needs matplotlib: run pip install ".[plots]" in a checkout')


def length_figure(
    sources: Sequence[str],
    outputs: Mapping[float, Sequence[str]],
    vanilla: Sequence[str],
    unit: str,
) -> "Figure":
    """One histogram for each rate in `outputs`, of output length over source length."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 0.9 + 1.4 * len(outputs)), layout="constrained")
    panels = figure.subplots(len(outputs), sharex=True, sharey=True, squeeze=False)[:, 0]
    bins, uncontrolled = _BINS.tolist(), _ratios(sources, vanilla, unit)
    for panel, (rate, texts) in zip(panels, outputs.items(), strict=True):
        panel.hist(uncontrolled, bins, color="0.75", label="no length control")
        panel.hist(_ratios(sources, texts, unit), bins, alpha=0.75, label="compressed")
        panel.axvline(rate, color="black", linestyle="--", linewidth=1, label="rate asked for")
        panel.set_title(f"rate {rate:g}", loc="left", fontsize="medium")
        panel.set_ylabel("sentences")
    panels[-1].set_xlabel(f"output / source, in {_UNITS[unit]} (last bar: {_LONGEST} or more)")
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=3, frameon=False)
    return figure


def save_figure(figure: "Figure", path: StrPath) -> None:
    with atomic_path(path) as temporary:
        figure.savefig(temporary, format=Path(path).suffix[1:].lower())


def _ratios(sources: Sequence[str], outputs: Sequence[str], unit: str) -> list[float]:
    pairs = zip(sources, outputs, strict=True)
    return [min(_LONGEST, kept(source, output, unit)) for source, output in pairs]
