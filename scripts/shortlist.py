"""Writes the list of pieces that a T5 checkpoint may use in a free translation out of English.

    python scripts/shortlist.py google-t5/t5-small fr europarl.tsv news.tsv

They are the pieces that most often stand in a translation and not in its source, since the source's
own can always be written.
"""

import collections
import sys

import numpy as np

from pivotcomp.cli.process import Parser, run_command
from pivotcomp.files import atomic_path
from pivotcomp.training.bitext import read_bitext
from pivotcomp.translators.published import hub
from pivotcomp.translators.published.shortlist import shortlist_file
from pivotcomp.translators.vocabulary import Vocabulary

SIZE = 8192


def main() -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument("lang")
    parser.add_argument("bitexts", nargs="+", metavar="BITEXT", help="with English first")
    args = parser.parse_args()
    vocabulary = Vocabulary((hub.fetch(args.checkpoint) / "spiece.model").read_bytes())
    shares: dict[int, float] = collections.defaultdict(float)
    for bitext in args.bitexts:  # Each counts alike, so that a small one's domain is not lost.
        counts = collections.Counter(
            piece
            for source, target in read_bitext(bitext)
            for piece in set(vocabulary.encode(target)).difference(vocabulary.encode(source))
        )
        total = counts.total()
        for piece, count in counts.items():
            shares[piece] += count / total
    shares[vocabulary.end] = np.inf
    common = sorted(shares, key=lambda piece: (-shares[piece], piece))[:SIZE]
    with atomic_path(shortlist_file(args.checkpoint, args.lang)) as path, open(path, "wb") as file:
        np.save(file, np.sort(common).astype(np.uint16))
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
