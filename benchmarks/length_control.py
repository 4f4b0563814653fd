"""Compares packs' length inputs: how near `--soft` lands, and how often its output is whole.

    python benchmarks/length_control.py test.tsv captions-en-fr runs/initial --whole --plot out.png

The bitext is English and French. Its English is compressed, through one pack's French pivots for
all, so that only the way back differs. BLEU is that of each pack's free translation from French.
"""

import itertools
import statistics
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import sacrebleu

from pivotcomp import Budget, Compressor
from pivotcomp.cli import scoring
from pivotcomp.cli.process import Parser, cache_compilations, run_command
from pivotcomp.compression.result import Result
from pivotcomp.evaluation import plots
from pivotcomp.evaluation.tables import table
from pivotcomp.files import atomic_write
from pivotcomp.training.bitext import read_bitext
from pivotcomp.translators.packs import Pack

TOLERANCE = 0.1


def lands(result: Result) -> bool:
    """A miss counts at the length that it came back with."""
    assert result.budget is not None
    return abs(result.length - result.budget) <= TOLERANCE * result.budget


def draw(runs: Mapping[str, Mapping[float, Sequence[Result]]], path: Path) -> None:
    """The paper's Figure 1, a row for each pack."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 0.7 + 1.1 * len(runs)), layout="constrained")
    panels = figure.subplots(len(runs), sharex=True, sharey=True, squeeze=False)[:, 0]
    for panel, (name, by_rate) in zip(panels, runs.items(), strict=True):
        for index, (rate, results) in enumerate(by_rate.items()):
            ratios = [result.length / len(result.source) for result in results]
            panel.hist(
                ratios, np.arange(0.39, 1.02, 0.02).tolist(), alpha=0.6, label=f"rate {rate}"
            )
            panel.axvline(rate, color=f"C{index}", linestyle="--", linewidth=1)
        panel.set_title(name, loc="left", fontsize="medium")
    panels[-1].set_xlabel("output / source, in characters")
    figure.supylabel("sentences", fontsize="medium")
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=3, frameon=False)
    plots.save_figure(figure, path)


def main() -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("bitext")
    parser.add_argument("packs", nargs="+", metavar="PACK")
    parser.add_argument("--forward", default="captions-en-fr", help="the pack that writes pivots")
    parser.add_argument("--rates", nargs="+", type=scoring.rate, default=[0.6, 0.75, 0.9])
    parser.add_argument("--lines", type=scoring.count, help="use only the first lines")
    parser.add_argument("--whole", action="store_true", help="needs the judges extra")
    parser.add_argument("--plot", type=Path, help="where to draw the histograms")
    parser.add_argument("--out", type=Path, help="a folder for the outputs")
    args = parser.parse_args()
    if args.plot:
        plots.check_plot(args.plot)
    if not (pairs := list(itertools.islice(read_bitext(args.bitext), args.lines))):
        parser.error(f"{args.bitext} has no pairs")
    english, french = zip(*pairs, strict=True)
    cache_compilations()
    judge = None
    if args.whole:
        from pivotcomp.evaluation.whole import WholeJudge

        judge = WholeJudge("en")
    rows, runs = [], {}
    for pack in args.packs:
        free = Pack(pack).direction("fr", "en").translate(french, beam=4, batch_size=32)
        compressor, name = (
            Compressor(forward=args.forward, backward=pack, soft=True),
            pack,
        )
        runs[name] = {rate: compressor.compress(english, Budget(rate=rate)) for rate in args.rates}
        for rate, results in runs[name].items():
            texts = [result.text for result in results]
            # An unchanged miss would pass the judge, so it counts as not whole.
            shorter = [(r.source, r.text) for r in results if r.status == "shortened"]
            whole = (
                judge and shorter and 100 * sum(judge(*zip(*shorter, strict=True))) / len(results)
            )
            figures = (
                f"{sacrebleu.corpus_bleu(free, [english]).score:.1f}",
                f"{statistics.mean(r.length / len(r.source) for r in results):.2f}",
                f"{100 * statistics.mean(map(lands, results)):.1f}",
                f"{whole:.1f}" if isinstance(whole, float) else "-",
            )
            rows.append([name, str(rate), *figures])
            if args.out:
                args.out.mkdir(parents=True, exist_ok=True)
                with atomic_write(args.out / f"{name.replace('/', '-')}.{rate}.txt") as stream:
                    stream.writelines(f"{text}\n" for text in texts)
    print(table(["pack", "rate", "BLEU", "reached", "within 10%", "whole"], rows))
    if args.plot:
        draw(runs, args.plot)
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
