"""`pivotcomp evaluate`: scores a system's outputs."""

import argparse

from pivotcomp.cli import options, scoring
from pivotcomp.errors import UsageError
from pivotcomp.evaluation.prefix import word_prefixes


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "evaluate",
        help="score compressions against references",
        description="Scores a system's outputs, beside the prefix baseline and the references.",
    )
    scoring.add_set_options(parser, split="all")
    outputs = parser.add_argument(
        "outputs", metavar="HYP", help="a line for each sentence of SET, or of the split"
    )
    # With nargs="?", argparse would lose a HYP that comes after an option.
    outputs.required = False
    parser.add_argument(
        "--prefix",
        type=scoring.rate,
        metavar="RATE",
        help="instead of HYP, score the first words of each source (1 copies it)",
    )
    parser.add_argument(
        "--compare", metavar="OTHER", help="a second system's outputs, for a paired bootstrap"
    )
    scoring.add_set_language_option(parser)
    scoring.add_judges_option(parser)
    scoring.add_recipe_options(parser)
    options.add_encoding_option(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    if (args.outputs is None) == (args.prefix is None):
        raise UsageError("give either HYP, a file of outputs, or --prefix RATE")
    chosen = scoring.set_from(args)
    if args.prefix is None:
        outputs = chosen.read_outputs(args.outputs, args.encoding)
    else:
        outputs = word_prefixes([item.source for item in chosen.items], args.prefix)
    other = None if args.compare is None else chosen.read_outputs(args.compare, args.encoding)

    from pivotcomp.evaluation.report import evaluate
    from pivotcomp.evaluation.tables import format_report

    recipe = scoring.recipe_from(args)
    report = evaluate(chosen.items, outputs, recipe=recipe, judges=args.judges, other=other)
    if args.json:
        scoring.print_json(report)
    else:
        print(format_report(report))
    return 0
