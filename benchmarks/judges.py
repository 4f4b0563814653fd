"""Measures the judges themselves: the figures in docs/judges.md.

python benchmarks/judges.py moss MOSS    whole: MOSS's references against the prefix
python benchmarks/judges.py labelled     both judges against 100 model-labelled outputs
python benchmarks/judges.py planted      entailed: planted changes of meaning
"""

import argparse
import json
import statistics
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pivotcomp.errors import PivotcompError
from pivotcomp.evaluation.entailment import EntailmentJudge
from pivotcomp.evaluation.prefix import word_prefixes
from pivotcomp.evaluation.pretrained import Unavailable
from pivotcomp.evaluation.sets import read_set
from pivotcomp.evaluation.tables import table
from pivotcomp.evaluation.whole import WholeJudge
from pivotcomp.files import read_lines

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "evaluation"
MIN_WORDS = 10
PREFIX_RATE = 0.7


def moss(args: argparse.Namespace) -> str:
    rows = [_moss_row(args.folder, lang, args.split) for lang in args.langs]
    return table(["", "sources", "references", f"prefix {PREFIX_RATE}", "gap"], rows)


def _moss_row(folder: Path, lang: str, split: str) -> list[str]:
    everything = read_set(folder, lang=lang, split=split).items
    items = [item for item in everything if len(item.source.split()) >= MIN_WORDS]
    judge = WholeJudge(lang)
    sources = [item.source for item in items]
    prefix = _percent(judge(sources, word_prefixes(sources, PREFIX_RATE)))
    pairs = [(item.source, text) for item in items for text in item.independent_references]
    human = _percent(judge(*zip(*pairs, strict=True)))
    return [lang, str(len(items)), *(f"{x:.1f}" for x in (human, prefix, human - prefix))]


def labelled(_: argparse.Namespace) -> str:
    records = _examples("labelled.jsonl")
    verdicts = WholeJudge("en")(*_pairs(records, "output"))
    rows = []
    for system in [*dict.fromkeys(record["system"] for record in records), "all"]:
        found = [
            (record["whole"], verdict)
            for record, verdict in zip(records, verdicts, strict=True)
            if system in (record["system"], "all")
        ]
        agreed = sum(label == verdict for label, verdict in found)
        counts = (len(found), agreed, found.count((False, True)), found.count((True, False)))
        rows.append([system, *map(str, counts)])
    broken = [r for r in records if r["system"] == "deletion" and not r["whole"]]
    passed = sum(EntailmentJudge("en")(*_pairs(broken, "output")))
    header = ["outputs", "n", "agrees", "broken but passed", "whole but failed"]
    return f"{table(header, rows)}\n\nentailed passes {passed} of {len(broken)} broken deletions."


def planted(_: argparse.Namespace) -> str:
    records, judge = _examples("planted.jsonl"), EntailmentJudge("en")
    rows = [
        [change, str(len(records)), str(judge(*_pairs(records, change)).count(False))]
        for change in ("negation", "number", "opposite", "faithful")
    ]
    return table(["output", "n", "rejected"], rows)


def _examples(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_lines(EXAMPLES / name)]


def _pairs(records: list[dict[str, Any]], field: str) -> tuple[list[str], list[str]]:
    return [record["source"] for record in records], [record[field] for record in records]


def _percent(verdicts: Iterable[bool]) -> float:
    return 100 * statistics.fmean(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    checks = parser.add_subparsers(dest="check", required=True)
    on_moss = checks.add_parser("moss")
    on_moss.add_argument("folder", type=Path, help="the MOSS release")
    on_moss.add_argument("--langs", nargs="+", default=["en", "fr", "de"])
    on_moss.add_argument("--split", default="test")
    on_moss.set_defaults(run=moss)
    checks.add_parser("labelled").set_defaults(run=labelled)
    checks.add_parser("planted").set_defaults(run=planted)
    args = parser.parse_args()
    try:
        print(args.run(args))
    except (PivotcompError, Unavailable) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
