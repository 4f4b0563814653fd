"""What each part of `auto` is worth: the table in docs/quality.md.

    python benchmarks/reranker.py DATA --out runs/reranker

It shortens MOSS dev's single sentences of 10 words or more to a rate of 0.75, in three languages,
with one part taken out at a time. DATA is as for quality.py, and --out keeps the results, so
that a run can be resumed.

`sound` is the share of the shortened outputs that are grammatical and true to their source, by
the labels in moss_labels.txt. Outputs with no label are written to OUT/unlabelled.tsv: read each,
and add its key and a 1 or a 0 to that file. `content kept` is over the sentences that every variant
shortens.
"""

import argparse
import dataclasses
import functools
import hashlib
import itertools
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from quality import read_items

from pivotcomp import Budget
from pivotcomp.cli import options, scoring
from pivotcomp.cli.process import Parser, cache_compilations, run_command
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.compression.editing import Editor
from pivotcomp.compression.passages import by_sentence
from pivotcomp.compression.settings import Settings
from pivotcomp.compression.tasks import Task
from pivotcomp.compression.weights import Weights
from pivotcomp.evaluation import runs
from pivotcomp.evaluation.overlap import Recipe
from pivotcomp.evaluation.scorer import Scorer
from pivotcomp.evaluation.sets import Item
from pivotcomp.evaluation.tables import figure, table
from pivotcomp.evaluation.tally import Row, average
from pivotcomp.files import atomic_write, read_lines
from pivotcomp.syntax.parser import load_parser
from pivotcomp.text import squeeze
from pivotcomp.tightening.paraphraser import Paraphraser
from pivotcomp.translators.loading import Route, load_routes

BUDGET = Budget(rate=0.75)
LABELS = Path(__file__).with_name("moss_labels.txt")
VARIANTS: dict[str, dict[str, Any]] = {
    "auto": {},
    "no fluency": {"weights": Weights(fluency=0)},
    "no pivots": {"weights": Weights(pivots=0)},
    "no translator": {"weights": Weights(fluency=0, pivots=0)},
    "no size": {"weights": Weights(size=0)},
    "no paraphrases": {"substitutions": lambda _: ()},
    "no syntax": {"parser": None},
}
MEASURES = ["char-CR", "RS-R", "R2-F1", "whole", "entailed"]


@functools.lru_cache(1)
def routes(lang: str) -> list[Route]:
    return load_routes(lang, [], None, None, "float32")


def shorten(lang: str, variant: str, settings: Settings, sources: list[str]) -> list[runs.Record]:
    editor = Editor(routes(lang), load_parser(lang), Paraphraser(lang).substitutions, settings)
    texts = list(map(squeeze, sources))
    tasks = [
        Task([Sentence([text], lang)], [[0]], [len(text) - BUDGET.limit(source)], "chars")
        for source, text in zip(sources, texts, strict=True)
    ]
    outcomes = dataclasses.replace(editor, **VARIANTS[variant]).shorten(tasks)
    return [
        {"text": outcome.versions[0].pieces[0] if outcome.versions else text}
        for text, (outcome,) in zip(texts, outcomes, strict=True)
    ]


def long_sentences(data: Path, lang: str) -> list[Item]:
    items = read_items(data, f"moss.{lang}", "dev", None)
    long = (item for item in items if len(item.source.split()) >= 10)
    return [item for item in long if len(by_sentence([item.source], lang)) == 1]


def content_words(lang: str, text: str) -> int:
    """Nouns, names, numbers, verbs and adjectives. A paraphrase of one counts as one."""
    parser = load_parser(lang)
    assert parser
    return sum(
        tag in ("NOUN", "PROPN", "NUM", "VERB", "ADJ") for tag in parser.parse([text])[0].tags
    )


def key(source: str, output: str) -> str:
    return hashlib.sha256(f"{source}\t{output}".encode()).hexdigest()[:10]


def percent(verdicts: Sequence[float]) -> str:
    return f"{100 * statistics.fmean(verdicts):.1f}" if verdicts else ""


def run(args: argparse.Namespace) -> int:
    cache_compilations()
    settings, rows = options.check_settings(args), (x for x in read_lines(LABELS) if x[0] != "#")
    labels = {name: int(label) for name, label in map(str.split, rows)}
    scores: dict[str, list[Row]] = {variant: [] for variant in args.variants}
    outputs: dict[str, list[tuple[str, str, str]]] = {variant: [] for variant in args.variants}
    args.out.mkdir(parents=True, exist_ok=True)
    for lang in ("en", "fr", "de"):
        items = long_sentences(args.data, lang)
        sources, scorer = [item.source for item in items], Scorer(items, Recipe(), args.judges)
        for variant in args.variants:
            path = args.out / f"{lang}.{variant.replace(' ', '-')}.json"
            compress = functools.partial(shorten, lang, variant, settings)
            texts = [record["text"] for record in runs.resume(path, {}, sources, compress)]
            scores[variant] += scorer.system(texts)
            outputs[variant] += [(lang, *pair) for pair in zip(sources, texts, strict=True)]

    everything = itertools.chain(*outputs.values())
    missed = {source for _, source, text in everything if len(text) > BUDGET.limit(source)}
    lines = []
    unlabelled: dict[str, tuple[str, str]] = {}
    for variant, its in outputs.items():
        fitting = [(s, text) for _, s, text in its if len(text) <= BUDGET.limit(s)]
        unknown = {key(*pair): pair for pair in fitting if key(*pair) not in labels}
        unlabelled |= unknown
        sound = [labels[name] for pair in fitting if (name := key(*pair)) in labels]
        means = average(scores[variant])
        figures = [figure(name, means.get(name)) for name in MEASURES]
        content = [
            content_words(lang, text) / content_words(lang, source)
            for lang, source, text in its
            if source not in missed
        ]
        shares = percent([len(fitting) / len(its)]), percent(sound), percent(content)
        lines.append([variant, *shares, *figures, str(len(unknown))])
    print(table(["", "shortened", "sound", "content kept", *MEASURES, "unlabelled"], lines))
    with atomic_write(args.out / "unlabelled.tsv") as stream:
        stream.writelines(f"{name}\t{s}\t{text}\n" for name, (s, text) in unlabelled.items())
    return 0


def main() -> int:
    parser = Parser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    scoring.add_judges_option(parser)
    options.add_device_options(parser)
    options.add_method_options(parser)
    return run(parser.parse_args())


if __name__ == "__main__":
    sys.exit(run_command(main))
