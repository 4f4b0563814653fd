"""Training speed, against Marian on the same architecture, batches and cores.

    python benchmarks/train_throughput.py --peers --bitext train.tsv

Both train in float32 with Adam and the config's batch size, label smoothing and dropout, on the
same batches of pairs of like length. Ours has its length input as well. At the paper's size, each
piece of the bitext stands for a made-up word. `--peers` needs the `benchmarks` extra.
"""

import argparse
import functools
import itertools
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import marian_peer
import our_jobs
from race import Job, Race, Runner, Table, Timed, measure_peak_flops, require

from pivotcomp.cli.process import Parser, run_command
from pivotcomp.cli.scoring import count
from pivotcomp.train import load_config

if TYPE_CHECKING:
    from pivotcomp.translators.vocabulary import Vocabulary

TOY = Path(__file__).parents[1] / "examples" / "toy.en-fr.tsv"
VARIANTS = {"pack": "small", "paper": ""}
UPDATES = {"pack": 12, "paper": 2}
_SORTED_TOGETHER = 100


def write_batches(folder: Path, bitext: str, size: str, batch: int, updates: int) -> "Vocabulary":
    """Batches from short to long, as both trainers cut them from sorted pairs. One warms up."""
    from pivotcomp.training.bitext import read_bitext
    from pivotcomp.translators.packs import Pack

    vocabulary = Pack(our_jobs.PACK).vocabulary
    pairs = list(itertools.islice(itertools.cycle(read_bitext(bitext)), batch * _SORTED_TOGETHER))
    pairs.sort(key=lambda pair: max(len(vocabulary.encode(text)) for text in pair))
    starts = [int((n + 0.5) / updates * _SORTED_TOGETHER) * batch for n in (0, *range(updates))]
    columns = zip(*(pair for start in starts for pair in pairs[start : start + batch]), strict=True)
    texts = [list(column) for column in columns]
    if size == "paper":
        encode, (vocabulary, words) = vocabulary.encode, our_jobs.made_up_vocabulary()
        texts = [[" ".join(words[i] for i in encode(x)[:-1]) for x in column] for column in texts]
    for name, column in zip(("source", "target"), texts, strict=True):
        (folder / name).write_text("".join(f"{text}\n" for text in column), "utf-8")
    (folder / "vocabulary.spm").write_bytes(vocabulary.proto)
    return vocabulary


def training(folder: Path, size: str) -> Job:
    """Our time for all batches but the first."""
    import jax

    from pivotcomp.files import read_lines
    from pivotcomp.training.batches import Example, pad
    from pivotcomp.training.learners import WholeCgru
    from pivotcomp.training.step import Steps
    from pivotcomp.translators.batching import local_mesh
    from pivotcomp.translators.vocabulary import Vocabulary

    config = load_config("configs/en_fr.py", VARIANTS[size], [])
    vocabulary = Vocabulary((folder / "vocabulary.spm").read_bytes())
    steps, key = Steps(config, WholeCgru(config, vocabulary), local_mesh()), jax.random.key(0)
    sides = (map(vocabulary.encode, read_lines(folder / name)) for name in ("source", "target"))
    examples, rows = list(map(Example, *sides)), config.batch_size
    state = steps.initialise(key)

    def train() -> Timed:
        nonlocal state
        started, totals = time.perf_counter(), []
        for start in range(rows, len(examples), rows):
            batch = pad(examples[start : start + rows], range(steps.rows), config.data.buckets)
            state, total = steps.train(state, steps.assemble(batch), key, start)
            totals.append(total)
        jax.block_until_ready(state)
        return Timed(time.perf_counter() - started, sum(int(total.tokens) for total in totals))

    return train


def measure(args: argparse.Namespace, size: str, folder: Path, peak: float) -> dict[str, Any]:
    import jax

    from pivotcomp.files import read_lines
    from pivotcomp.models.cgru import Architecture
    from pivotcomp.translators.nematus import SHALLOW_CGRU
    from pivotcomp.translators.packs import initial_params

    config, updates = load_config("configs/en_fr.py", VARIANTS[size], []), UPDATES[size]
    vocabulary = write_batches(folder, args.bitext, size, config.batch_size, updates)
    read, written = (
        sum(
            len(vocabulary.encode(text))
            for text in list(read_lines(folder / name))[config.batch_size :]
        )
        for name in ("source", "target")
    )
    ours = functools.partial(training, folder, size)
    if not args.peers:
        runner = Runner(ours)
        seconds = sorted(runner.turn().seconds for _ in range(args.turns + 1))[args.turns // 2]
        row = {"work": "cgru-train", "case": f"{size} size", "ratio": None, "unit": "tokens/s"}
        costs = zip(("compile_seconds", "peak_mib"), map(round, runner.close()), strict=True)
        return row | {"ours": round(written / seconds), **dict(costs)}
    architecture = Architecture(vocabulary_size=vocabulary.size, **config.model)
    shapes = jax.eval_shape(lambda: initial_params(architecture, jax.random.key(0)))
    reading, writing = our_jobs.multiplications(shapes, config.model.tied)
    options = SHALLOW_CGRU | {
        "dim-emb": config.model.embedding_size,
        "dim-rnn": config.model.hidden_size,
        "tied-embeddings-all": config.model.tied,
        "mini-batch": config.batch_size,
        "label-smoothing": config.label_smoothing,
        "dropout-src": config.dropout,
        "dropout-trg": config.dropout,
        "clip-norm": config.clip_norm,
    }
    return Race(
        work="cgru-train",
        case=f"{size} size",
        ours=ours,
        peers={
            f"batch {config.batch_size}": functools.partial(
                marian_peer.training, folder, options, updates, written
            )
        },
        amount=written,
        unit="tokens",
        flops=lambda _: 6 * (reading * read + writing * written),
        comparable=False,
    ).run(args.turns, peak)


def main() -> int:
    parser = Parser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", action="store_true", help="race Marian")
    parser.add_argument("--sizes", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--bitext", default=str(TOY), help="English and French (default: the toy)")
    parser.add_argument("--turns", type=count, default=3)
    parser.add_argument("--json", action="store_true", help="print one object a row")
    args = parser.parse_args()
    if args.peers:
        require("pymarian")
    os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"
    table, peak = Table(args.json), measure_peak_flops()
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder:
            table.add(measure(args, size, Path(folder), peak))
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
