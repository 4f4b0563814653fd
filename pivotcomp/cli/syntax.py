"""`pivotcomp syntax`: train a syntax model for a language."""

import argparse
import logging
from pathlib import Path

from pivotcomp.cli import options
from pivotcomp.cli.process import cache_compilations
from pivotcomp.compression.budget import check_count
from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.files import atomic_path
from pivotcomp.syntax.treebank import read_treebank
from pivotcomp.syntax.trees import Tree

logger = logging.getLogger(__name__)


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "syntax",
        help="train a syntax model for a language",
        description="Train the model that tells `edit` what a sentence can lose, from Universal "
        "Dependencies trees. Give it to `compress` with --syntax MODEL.",
    )
    add = parser.add_argument
    add("treebanks", metavar="CONLLU", nargs="+", help="name a file twice to double its weight")
    add("--lang", type=options.language, required=True, help="the trees' language")
    add("-o", "--output", metavar="MODEL", required=True, help="the file to write")
    add("--test", metavar="CONLLU", help="other trees, to report the accuracy on")
    add("--steps", type=int, default=1500, help="of about 1,200 words (default: %(default)s)")
    add("--dropout", type=float, default=0.3, help="less for much data (default: %(default)s)")
    options.add_encoding_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    check_count("--steps", args.steps)
    if not 0 <= args.dropout < 1:
        raise UsageError(f"--dropout must be at least 0 and below 1, not {args.dropout}")
    if Path(args.output).is_dir():
        raise PivotcompError(f"{args.output}: cannot write it: it is a folder")
    with atomic_path(args.output) as temporary:
        temporary.touch()  # A path that cannot be written fails now, not after training.
        trees = [tree for path in args.treebanks for tree in _read(path, args)]
        test = _read(args.test, args) if args.test else []

        from pivotcomp.syntax.parser import Parser, accuracy
        from pivotcomp.syntax.storage import load_model, save_model
        from pivotcomp.syntax.training import train_model

        cache_compilations()
        model = train_model(trees, args.lang, steps=args.steps, dropout=args.dropout)
        model.about["treebanks"] = [Path(path).name for path in args.treebanks]
        save_model(temporary, model)
    if test:
        scores = accuracy(Parser(load_model(args.output)), test)
        print(", ".join(f"{name} {score}" for name, score in scores.items()))
    logger.info(f"wrote {args.output}; use it with --lang {args.lang} --syntax {args.output}")
    return 0


def _read(path: str, args: argparse.Namespace) -> list[Tree]:
    if trees := list(read_treebank(path, args.lang, args.encoding)):
        return trees
    raise PivotcompError(f"{path}: no sentences in it")
