"""BLEU of one translator on a test set, alone or beside a peer on the same weights.

    python benchmarks/translation_bleu.py newstest2014.tsv --from de --to en --lines 300 --peer

The bitext has English in its first column. The peer is Marian for a pack, and CTranslate2 for a T5
checkpoint; `--peer` needs the `benchmarks` extra.
"""

import argparse
import itertools
import json
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import ctranslate2_peer
import marian_peer
import sacrebleu
from race import CORES

from pivotcomp.cli import options
from pivotcomp.cli.process import Parser, cache_compilations, run_command
from pivotcomp.training.bitext import read_bitext
from pivotcomp.translators import nematus
from pivotcomp.translators.loading import Loader
from pivotcomp.translators.packs import Pack, pack_folder


def by_peer(name: str, sources: Sequence[str], args: argparse.Namespace) -> list[str]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "model")
        if pack_folder(name):
            pack = Pack(name)
            weights = pack.weights(args.source, args.target)
            nematus.export_model(folder, pack.architecture, weights, pack.vocabulary)
            return marian_peer.decoding(folder / nematus.MODEL, sources, args.beam, 16)()
        leg = ctranslate2_peer.convert(name, folder), args.source, args.target
        return ctranslate2_peer.translating(
            [leg], args.precision, sources, args.beam, CORES, 1, 16
        )()


def main() -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("bitext")
    parser.add_argument("--from", dest="source", type=options.language, required=True)
    parser.add_argument("--to", dest="target", type=options.language, required=True)
    parser.add_argument("--model", help="a pack or a checkpoint (default: the route's)")
    parser.add_argument("--beam", type=int, default=4)
    parser.add_argument("--lines", type=int, help="use only the first lines")
    parser.add_argument("--peer", action="store_true", help="also run Marian or CTranslate2")
    options.add_device_options(parser)
    args = parser.parse_args()
    columns = list(zip(*itertools.islice(read_bitext(args.bitext), args.lines), strict=True))
    sources, references = columns if args.source == "en" else columns[::-1]
    cache_compilations()
    direction = Loader(args.precision).direction(args.model, args.source, args.target)
    started = time.perf_counter()
    ours = direction.translate(sources, beam=args.beam, batch_size=args.batch_size)
    seconds = time.perf_counter() - started
    bleu = sacrebleu.BLEU(references=[references])
    row = {
        "model": direction.translator.name,
        "direction": f"{args.source}-{args.target}",
        "lines": len(sources),
        "bleu": round(bleu.corpus_score(ours, None).score, 2),
        "seconds_with_compiling": round(seconds, 1),
    }
    if args.peer:
        theirs = by_peer(direction.translator.name, sources, args)
        row["peer_bleu"] = round(bleu.corpus_score(theirs, None).score, 2)
        row["same_outputs"] = sum(a == b for a, b in zip(ours, theirs, strict=True))
    print(json.dumps(row | {"signature": str(bleu.get_signature())}))
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
