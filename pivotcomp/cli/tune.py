"""`pivotcomp tune`: tries rates on a dev split, and plots the lengths that they give."""

import argparse
import functools
import logging
from typing import TYPE_CHECKING, Any

from pivotcomp.cli import options, scoring
from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.evaluation.measures import OVERLAP
from pivotcomp.evaluation.sets import Item
from pivotcomp.evaluation.tables import figure, table

if TYPE_CHECKING:
    from pivotcomp import Compressor
    from pivotcomp.evaluation.tuning import Trial

logger = logging.getLogger(__name__)

# The range in which the 2018 paper's tuned rates fell.
_RATES = (0.55, 0.65, 0.75, 0.85)


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "tune",
        help="choose the rate on a dev split; plot output lengths",
        description="Compresses a set at several rates, and says which does best.",
    )
    scoring.add_set_options(parser, split="dev if the set has one, else all")
    group = parser.add_argument_group("tuning")
    group.add_argument(
        "--rates",
        type=scoring.rate,
        nargs="+",
        default=_RATES,
        metavar="R",
        help=f"the rates to try (default: {' '.join(map(str, _RATES))})",
    )
    group.add_argument(
        "--pivot-rates",
        type=scoring.rate,
        nargs="+",
        metavar="R",
        help="use the dual step, and try each of these with each rate",
    )
    group.add_argument("--unit", choices=("chars", "words"), default="chars", help="of the rates")
    group.add_argument(
        "--by",
        choices=(*OVERLAP, "length"),
        default="R2-F1",
        metavar="MEASURE",
        help="an overlap measure to maximise, or length to match the references' (default: R2-F1)",
    )
    group.add_argument(
        "--plot", metavar="OUT.png", help="draw output lengths against the vanilla system's"
    )
    scoring.add_recipe_options(parser)
    options.add_model_options(parser)
    options.add_method_options(parser)
    options.add_encoding_option(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run, lang=None)


def run(args: argparse.Namespace) -> int:
    from pivotcomp.evaluation import plots, tuning

    if args.pivot_rates and args.pivot_rate is not None:
        raise UsageError("give --pivot-rate or --pivot-rates, not both")
    if args.plot:
        plots.check_plot(args.plot)
    items = _dev_items(args)
    system = _System(args, items[0].lang)
    sources = [item.source for item in items]
    # First, so that a system with no round trip fails before the trials and not after them.
    vanilla = system.compressor(None).round_trip(sources) if args.plot else []
    rates, pivot_rates = sorted(set(args.rates)), sorted(set(args.pivot_rates or [None]))
    trials = tuning.run_trials(system, items, rates, pivot_rates, scoring.recipe_from(args))
    measure = "R2-F1" if args.by == "length" else args.by
    finalists = tuning.best_for_each_rate(trials, measure)
    if args.by == "length":
        best = tuning.best_by_length(finalists, items)
    else:
        best = tuning.best_by_score(finalists, measure)
        if len(rates) > 1 and best.rate == rates[-1]:
            logger.warning("the highest rate won, as overlap favours length: see --by length")
    _print(args, trials, best, measure, tuning.reference_rate(items))
    if args.plot:
        outputs = {trial.rate: trial.outputs for trial in finalists}
        plots.save_figure(plots.length_figure(sources, outputs, vanilla, args.unit), args.plot)
    return 0


class _System:
    """The compressor that the options describe, at any rate and pivot rate."""

    def __init__(self, args: argparse.Namespace, lang: str) -> None:
        self._args, self._lang = args, lang
        self.compressor = functools.lru_cache(maxsize=1)(self._build)

    def _build(self, pivot_rate: float | None) -> "Compressor":
        dual = {} if pivot_rate is None else {"dual": True, "pivot_rate": pivot_rate}
        return options.compressor_from(self._args, lang=self._lang, **dual)

    def __call__(self, sources: list[str], rate: float, pivot_rate: float | None) -> list[str]:
        from pivotcomp import Budget

        budget = Budget(rate=rate, unit=self._args.unit)
        return [result.text for result in self.compressor(pivot_rate).compress(sources, budget)]


def _dev_items(args: argparse.Namespace) -> list[Item]:
    items = scoring.set_from(args).items
    if args.split is None:
        items = [item for item in items if item.split == "dev"] or items
    if len(langs := sorted({item.lang for item in items})) > 1:
        raise PivotcompError(
            f"{args.set}: mixes languages ({', '.join(langs)}); tune one at a time"
        )
    if not any(item.references for item in items):
        raise PivotcompError(f"{args.set}: has no references to tune on; give --references")
    return items


def _print(
    args: argparse.Namespace, trials: list["Trial"], best: "Trial", measure: str, human_rate: float
) -> None:
    if args.json:
        found = {"n": len(best.outputs), "by": args.by, "unit": args.unit}
        found |= {"rate": best.rate, "pivot_rate": best.pivot_rate, "human_char-CR": human_rate}
        scoring.print_json(found | {"trials": [_as_json(trial) for trial in trials]})
        return
    names = (measure, "char-CR", "word-CR", "unchanged")
    rows = [
        [
            f"{trial.rate:g}",
            "-" if trial.pivot_rate is None else f"{trial.pivot_rate:g}",
            *(figure(name, trial.scores[name]) for name in names),
            figure(measure, trial.prefix[measure]),
        ]
        for trial in trials
    ]
    dual = "" if best.pivot_rate is None else f" --dual --pivot-rate {best.pivot_rate:g}"
    print(table(["rate", "pivot rate", *names, f"prefix's {measure}"], rows, labels=0))
    print(f"\nSentences: {len(best.outputs)}. The references' char-CR: {human_rate:.3f}.")
    print(f"Best by {args.by}: --rate {best.rate:g} --unit {args.unit}{dual}")


def _as_json(trial: "Trial") -> dict[str, Any]:
    scores, prefix = (
        {name: value for name, value in measures.items() if value is not None}
        for measures in (trial.scores, trial.prefix)
    )
    return {"rate": trial.rate, "pivot_rate": trial.pivot_rate, **scores, "prefix": prefix}
