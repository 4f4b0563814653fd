"""Writes Tables 2, 3, 6 and 7 of the 2018 paper, with its own figures in brackets.

    python benchmarks/paper_tables.py DATA --out runs/paper --packs runs/abs runs/leninit

DATA is as for quality.py. Each system's outputs are kept in --out, so the same command resumes,
and a higher --limit adds to them. docs/paper.md explains the rows.
"""

import argparse
import functools
import gc
import itertools
import math
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import paper_systems
from paper_systems import Options
from quality import TASKS, read_items

from pivotcomp import Budget, Compressor
from pivotcomp.cli import scoring
from pivotcomp.cli.process import Parser, cache_compilations, run_command
from pivotcomp.evaluation import runs
from pivotcomp.evaluation.prefix import word_prefixes
from pivotcomp.evaluation.scorer import Scorer
from pivotcomp.evaluation.sets import Item
from pivotcomp.evaluation.tables import format_left_out, table
from pivotcomp.evaluation.tally import Row, average, paired_bootstrap
from pivotcomp.files import atomic_write
from pivotcomp.translators.packs import Pack

PUBLISHED = tomllib.loads(Path(__file__).with_name("paper_figures.toml").read_text("utf-8"))
DUC = "duc2004"
SETS = ("moss.en", "moss.fr", "moss.de", DUC)
STATISTICS = {"source-tokens": "SL", "output-tokens": "TL", "word-CR": "CR", "TER": "TER"}
STATISTICS |= {"insertions": "Ins", "deletions": "Del", "substitutions": "Sub", "shifts": "Shft"}
OVERLAP = {"RS-R": "RS-R", "D2-R": "D2-R", "R2-F1": "R2-F1"}
RECALL = {"rouge1-R": "R1-R", "rouge2-R": "R2-R", "rougeL-R": "RL-R"}
BESIDE = {"char-CR": "Rate", "whole": "`whole`"}
_HUNDREDTHS = ("char-CR", "word-CR", "TER", "insertions", "shifts")

Scored = Mapping[str, Sequence[Row]]
"""Each system's measures for each sentence."""


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="the folder of the sets")
    add("--out", type=Path, required=True, help="a folder for the outputs and tables.md")
    add("--packs", nargs="+", default=[], help="ABS, LenInit, and packs to run SP and MP on")
    add("--sets", nargs="+", choices=SETS, default=SETS)
    add("--only", nargs="+", metavar="NAME", help="run only these systems, such as 'SP de' auto")
    add("--limit", type=scoring.count, help="use this many sentences of each set")
    add("--rate", type=scoring.rate, default=0.7, help="on MOSS (default: %(default)s)")
    scoring.add_judges_option(parser)
    parser.set_defaults(judges=["D2-R", "whole"])
    return parser.parse_args(argv)


def outputs_of(
    args: argparse.Namespace, name: str, system: str, options: Options, sources: Sequence[str]
) -> list[str]:
    budget = TASKS[name].budget if name == DUC else {"rate": args.rate}
    # Built on first use, so that scoring a finished run loads no translator.
    compressor = functools.cache(lambda: Compressor(TASKS[name].lang, **options))

    def compress(texts: list[str]) -> list[runs.Record]:
        print(f"{name}: {system}", file=sys.stderr)
        gc.collect()  # The last system's weights are in cycles.
        return [result.to_dict() for result in compressor().compress(texts, Budget(**budget))]

    settings = options | {"budget": budget}
    if "model" in options:
        settings["model"] = Pack(options["model"]).manifest["sha256"]
    path = args.out / f"{name}.{re.sub('[ ,]+', '-', system)}.json"
    return [record["text"] for record in runs.resume(path, settings, sources, compress, 128)]


def score_set(args: argparse.Namespace, name: str, packs: Sequence[Pack]) -> Scored:
    task, items = TASKS[name], read_items(args.data, name, "test", args.limit)
    sources = [item.source for item in items]
    # DUC's recipe cuts every output at 75 bytes, and this is a prefix of that length.
    prefixes = [*map(task.recipe.cut, word_prefixes(sources, 1 if name == DUC else args.rate))]
    outputs = {"Pfix": prefixes} | {
        system: outputs_of(args, name, system, options, sources)
        for system, options in paper_systems.systems(task.lang, packs, name == DUC).items()
        if not args.only or system in args.only
    }
    scorer = Scorer(items, task.recipe, args.judges)
    print(format_left_out(scorer.left_out), end="\n" * bool(scorer.left_out), file=sys.stderr)
    return {system: scorer.system(texts) for system, texts in outputs.items()} | {
        "Gold": scorer.human()
    }


def cells(rows: Sequence[Row], measures: Iterable[str], published: Sequence[float]) -> list[str]:
    """Our figures, each with the paper's in brackets if it has one."""
    scores, found = average(rows), []
    for name, theirs in zip(
        measures, itertools.chain(published, itertools.repeat(math.nan)), strict=False
    ):
        digits = 2 if name in _HUNDREDTHS else 1
        ours = "-" if scores[name] is None else f"{scores[name]:.{digits}f}"
        found.append(ours if math.isnan(theirs) else f"{ours} ({theirs:.{digits}f})")
    return found


def statistics_table(scored: Scored, published: Mapping[str, Sequence[float]]) -> str:
    rows = [[key, *cells(its, STATISTICS, published.get(key, []))] for key, its in scored.items()]
    return table(["", *STATISTICS.values()], rows)


def references(data: Path, name: str) -> Iterator[tuple[str, Sequence[Row]]]:
    """Table 2's rows for one language, on the whole set."""
    items: Sequence[Item] = read_items(data, name, None, None)
    rows, lang = Scorer(items, TASKS[name].recipe).human(), TASKS[name].lang
    for domain in dict.fromkeys(item.domain for item in items):
        yield (
            f"{lang} {domain}",
            [r for r, i in zip(rows, items, strict=True) if i.domain == domain],
        )
    yield f"{lang} all", rows


def scores_table(name: str, scored: Scored) -> str:
    """A published row that was not run is there too, with dashes."""
    measures, published = OVERLAP | (RECALL if name == DUC else {}) | BESIDE, PUBLISHED[name]
    absent = [system for system in published if system not in scored]
    rows = [
        [system, *cells(scored.get(system, []), measures, published.get(system, []))]
        for system in ["Pfix", *absent, *list(scored)[1:]]
    ]
    return table(["", *measures.values()], rows)


def claims(name: str) -> Iterator[tuple[str, str, str]]:
    """The paper's findings, each with a system that should beat another."""
    lang, step = TASKS[name].lang, " dual" * (name == DUC)
    pivots = paper_systems.pivot_languages(lang)
    for pivot in pivots:
        yield "One pivot beats ten", f"SP {pivot}{step}", f"MP {pivot}{step}"
        if name == DUC:
            yield "Two steps beat one on DUC", f"SP {pivot} dual", f"SP {pivot}"
    if lang == "en":
        yield "German beats French", f"SP de{step}", f"SP fr{step}"
    for rival in () if name == DUC else ("ABS", "LenInit", "ABS_en", "LenInit_en"):
        yield "Pivoting beats supervision", f"SP {pivots[0]}", rival


def findings_table(scored: Mapping[str, Scored]) -> str:
    def difference(interval: Mapping[str, float]) -> str:
        return "{difference:+.1f} ({low:+.1f} to {high:+.1f})".format(**interval)

    rows = []
    for name, systems in scored.items():
        for claim, winner, loser in claims(name):
            if winner in systems and loser in systems:
                found = paired_bootstrap(systems[winner], systems[loser])
                pair = f"{winner} less {loser}"
                rows.append([claim, name, pair, *(difference(found[m]) for m in ("RS-R", "R2-F1"))])
    return table(["Finding", "Set", "Systems", "RS-R", "R2-F1"], sorted(rows), labels=3)


def sections(data: Path, scored: Mapping[str, Scored]) -> Iterator[tuple[str, str]]:
    if moss := [name for name in scored if name != DUC]:
        people = dict(itertools.chain(*(references(data, name) for name in moss)))
        yield "Table 2: MOSS's references", statistics_table(people, PUBLISHED["table2"])
        for name in moss:
            yield f"Table 3: {name}", scores_table(name, scored[name])
        chosen = {
            key: rows
            for name in moss
            for system, rows in scored[name].items()
            if (key := f"{TASKS[name].lang} {system}") in PUBLISHED["table6"] or system == "auto"
        }
        yield "Table 6: the outputs on MOSS", statistics_table(chosen, PUBLISHED["table6"])
    if DUC in scored:
        yield "Table 7: DUC-2004", scores_table(DUC, scored[DUC])
    yield "Differences, with 95% intervals", findings_table(scored)


def run(args: argparse.Namespace) -> int:
    packs = [Pack(name) for name in args.packs]
    for name in args.sets:  # A missing set fails before any work.
        read_items(args.data, name, "test", 1)
    args.out.mkdir(parents=True, exist_ok=True)
    cache_compilations()
    scored = {name: score_set(args, name, packs) for name in args.sets}
    text = "\n".join(f"## {title}\n\n{body}\n" for title, body in sections(args.data, scored))
    with atomic_write(args.out / "tables.md") as stream:
        stream.write(text)
    print(text, end="")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(lambda: run(parse_arguments(argv)))


if __name__ == "__main__":
    sys.exit(main())
