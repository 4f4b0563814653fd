"""`pivotcomp paraphrases`: builds a table, looks phrases up, and runs the oracle study."""

import argparse
import itertools
import logging
import os
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pivotcomp import languages
from pivotcomp.cli import options
from pivotcomp.compression.budget import Budget, check_count
from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.files import STANDARD_STREAM, atomic_write, display_name, read_lines
from pivotcomp.text import tidy
from pivotcomp.training.bitext import read_bitext

if TYPE_CHECKING:
    from pivotcomp.tightening.building import Bitext
    from pivotcomp.tightening.oracle import Candidate
    from pivotcomp.tightening.paraphraser import Paraphraser

logger = logging.getLogger(__name__)

_STUDY_THRESHOLD = 0.8
_SAMPLE_PAIRS = 200
_LIMITS = {"min_count": 3, "max_pairs": 1_000_000, "max_ngrams": 2_000_000}
# The options that go with each task, apart from --lang and --encoding.
_OPTIONS = {
    "bitexts": {"output", "column", "alignments", "monolingual", "same_type", *_LIMITS},
    "look_up": {"paraphrases", "threshold"},
    "export": {"output", "paraphrases", "threshold"},
    "oracle": {"output", "paraphrases", "threshold", "ratings", "rate"},
}


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "paraphrases",
        help="build a paraphrase table from bitext, look phrases up, run the oracle study",
        description="Build a paraphrase table from BITEXT; or give one of --look-up, --export "
        "and --oracle.",
    )
    add = parser.add_argument
    add("bitexts", metavar="BITEXT", nargs="*", help="a tab-separated FILE, or aligned FILE,FILE")
    add("--lang", type=options.language, default="en", help="to paraphrase (default: en)")
    add("-o", "--output", metavar="OUT", help="the table, the sheet, or the oracle's sentences")
    options.add_encoding_option(parser)

    add = parser.add_argument_group("building").add_argument
    add("--column", type=int, choices=(1, 2), help="the side in --lang (default: detected)")
    add("--alignments", metavar="FILE", action="append", help="Pharaoh links; once for each BITEXT")
    add("--monolingual", metavar="FILE", action="append", help="more text in --lang; repeatable")
    add("--same-type", action="store_const", const=True, help="pair only like syntactic types")
    for name, what in zip(
        _LIMITS, ("times a phrase must occur", "to keep", "to keep"), strict=True
    ):
        flag = f"--{name.replace('_', '-')}"
        add(flag, metavar="N", type=int, help=f"{what} (default: {_LIMITS[name]:,})")

    add = parser.add_argument_group("using tables").add_argument
    add("--look-up", metavar="PHRASE", action="append", help="print its paraphrases; repeatable")
    add("--export", metavar="TEXT", help="write a sheet of these sentences' substitutions to rate")
    add("--oracle", metavar="TEXT", help="tighten these sentences with the approved substitutions")
    add("--ratings", metavar="SHEET", action="append", help="for --oracle; once for each rater")
    add("--rate", metavar="R", type=float, help="for --oracle: then delete words, to this share")
    add("--paraphrases", metavar="TABLE", action="append", help="add a table or pairs; or none")
    add("--threshold", metavar="T", type=float, help="the least cosine (in the study: 0.8)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    tasks = [task for task in _OPTIONS if getattr(args, task)]
    if len(tasks) != 1:
        raise UsageError("give BITEXT to build a table, or one of --look-up, --export and --oracle")
    (task,) = tasks
    for name in sorted(set().union(*_OPTIONS.values()) - _OPTIONS[task]):
        if getattr(args, name) is not None:
            raise UsageError(f"{_flag(name)} does not go with {_flag(task)}")
    languages.check_known(args.lang)
    {"bitexts": _build, "look_up": _look_up, "export": _export, "oracle": _oracle}[task](args)
    return 0


def _flag(name: str) -> str:
    return "BITEXT" if name == "bitexts" else f"--{name.replace('_', '-')}"


def _build(args: argparse.Namespace) -> None:
    limits = _LIMITS | {name: n for name in _LIMITS if (n := getattr(args, name)) is not None}
    for name, value in limits.items():
        check_count(_flag(name), value)
    if args.alignments and len(args.alignments) != len(args.bitexts):
        raise UsageError("give --alignments once for each BITEXT, in the same order")
    _check_table_path(args)

    from pivotcomp.tightening.building import Limits, build_table
    from pivotcomp.tightening.table import save_table

    parser = None
    if args.same_type:
        from pivotcomp.syntax.parser import load_parser

        if not (parser := load_parser(args.lang)):
            raise UsageError(f"--same-type needs a parser, and none ships for {args.lang}")
    files = itertools.zip_longest(args.bitexts, args.alignments or ())
    table = build_table(
        args.lang,
        [_identify(spec, links, args) for spec, links in files],
        Limits(**limits),
        monolingual=args.monolingual or (),
        parser=parser,
        encoding=args.encoding,
    )
    save_table(table, args.output)
    logger.info(f"{args.output}: {len(table.sources):,} pairs of {len(table.phrases):,} phrases")


def _check_table_path(args: argparse.Namespace) -> None:
    """A build takes minutes, so what would spoil its end is found first."""
    if args.output in (None, STANDARD_STREAM):
        raise UsageError("name the table's file with -o")
    path = Path(os.path.realpath(args.output))
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        cause = "it is not a regular file" if path.exists() else "no such folder"
        raise PivotcompError(f"{args.output}: cannot write it: {cause}")
    halves = [name for spec in args.bitexts for name in (spec, *spec.split(","))]
    if str(path) in map(
        os.path.realpath, [*halves, *(args.alignments or ()), *(args.monolingual or ())]
    ):
        raise UsageError(f"{args.output} is an input; give the table another name")


def _identify(spec: str, alignments: str | None, args: argparse.Namespace) -> "Bitext":
    """Which side is which language, from a sample."""
    from py3langid import langid

    from pivotcomp.tightening.building import Bitext

    sample = list(itertools.islice(read_bitext(spec, args.encoding), _SAMPLE_PAIRS))
    if not sample:
        raise PivotcompError(f"{spec}: holds no sentence pairs")
    found = [
        langid.classify(" ".join(side)[:20_000].lower())[0] for side in zip(*sample, strict=True)
    ]
    if not args.column and found.count(args.lang) != 1:
        raise UsageError(
            f"{spec}: the sides look like {found[0]} and {found[1]}; name one with --lang, or say "
            f"which is {args.lang} with --column"
        )
    column = args.column - 1 if args.column else found.index(args.lang)
    return Bitext(spec, column, found[1 - column], alignments)


def _paraphraser(args: argparse.Namespace, threshold: float | None) -> "Paraphraser":
    from pivotcomp.tightening.paraphraser import Paraphraser

    threshold = threshold if args.threshold is None else args.threshold
    return Paraphraser(args.lang, args.paraphrases or (), threshold)


def _look_up(args: argparse.Namespace) -> None:
    paraphraser = _paraphraser(args, None)
    print("phrase", "paraphrase", "monolingual", "bilingual", "safe", sep="\t")
    for phrase in map(tidy, args.look_up):
        entries = paraphraser.look_up(phrase)
        for text, scores, safe in entries:
            shown = (f"{scores.monolingual:.2f}", f"{scores.bilingual:.3f}") if scores else "--"
            print(phrase, text, *shown, "yes" if safe else "no", sep="\t")
        if not entries:
            logger.warning(f"no paraphrases of {phrase!r} in {args.lang}")


def _candidates(
    path: str, args: argparse.Namespace
) -> tuple[list[str], "Paraphraser", dict[str, "Candidate"]]:
    from pivotcomp.tightening.oracle import find_candidates

    sentences = [tidy(line) for line in read_lines(path, args.encoding)]
    paraphraser = _paraphraser(args, _STUDY_THRESHOLD)
    if not (candidates := find_candidates(sentences, paraphraser)):
        raise PivotcompError(
            f"{display_name(path)}: no substitution has a cosine of {paraphraser.threshold} or more"
        )
    return sentences, paraphraser, candidates


def _export(args: argparse.Namespace) -> None:
    from pivotcomp.tightening.oracle import write_sheet

    if args.output and Path(args.output).is_file():  # Ratings cannot be made again.
        raise PivotcompError(f"{args.output} exists already: delete it, or choose another name")
    *_, candidates = _candidates(args.export, args)
    with atomic_write(args.output or STANDARD_STREAM) as stream:
        write_sheet(candidates, stream)
    logger.info(f"{len(candidates):,} substitutions to rate from 1 to 5")


def _oracle(args: argparse.Namespace) -> None:
    if not args.ratings:
        raise UsageError("--oracle needs --ratings SHEET, once for each rater")
    sheets = list(map(os.path.realpath, args.ratings))
    if len(set(sheets)) < len(sheets) or os.path.realpath(args.output or "") in sheets:
        raise UsageError("a sheet is named twice; give one for each rater, and none with -o")
    budget = None if args.rate is None else Budget(rate=args.rate)

    from pivotcomp.tightening import oracle
    from pivotcomp.tightening.shortest import tighten

    sources, paraphraser, candidates = _candidates(args.oracle, args)
    ratings = oracle.read_ratings(args.ratings, candidates, args.encoding)
    approved = oracle.approved_substitutions(candidates, ratings)
    texts = [tighten(source, approved.get(source, ()), paraphraser.model) for source in sources]
    rated = len({name for name, _ in ratings})
    report = [
        f"{sum(map(len, approved.values()))} of {rated} rated substitutions were approved",
        f"rate of the oracle: {_rate(sources, texts):.3f}",
    ]
    if budget:
        texts = _delete(texts, [budget.limit(source) for source in sources], paraphraser)
        report.append(f"rate after deletion: {_rate(sources, texts):.3f}")
    for score, criterion in itertools.product(oracle.SCORES, oracle.CRITERIA):
        tau = oracle.kendall_tau(candidates, ratings, score, criterion)
        shown = "undefined" if tau is None else f"{tau:.2f}"
        report.append(f"Kendall's tau of the {score} score against {criterion}: {shown}")
    with atomic_write(args.output or STANDARD_STREAM) as stream:
        stream.writelines(f"{text}\n" for text in texts)
    for line in report:
        logger.info(line)


def _delete(texts: list[str], limits: list[int], paraphraser: "Paraphraser") -> list[str]:
    from pivotcomp.compression.baselines import shorten_without_translators
    from pivotcomp.syntax.parser import load_parser

    parser = load_parser(paraphraser.lang)
    unprotected = [()] * len(texts)
    return shorten_without_translators(
        "delete", texts, limits, "chars", unprotected, paraphraser, parser
    )


def _rate(sources: Sequence[str], texts: Sequence[str]) -> float:
    pairs = zip(sources, texts, strict=True)
    return statistics.fmean(len(text) / len(source) for source, text in pairs if source)
