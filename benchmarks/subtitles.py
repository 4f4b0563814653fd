"""How many over-long cues `pivotcomp subtitles` makes comply: the figures in docs/subtitles.md.

    python benchmarks/subtitles.py en-de.tsv --column 2 --lang de --folder out [OPTIONS]

It makes an SRT file of consecutive sentences from one column of a bitext, and times a third of
the cues so that they need up to 30% cut. Other options go to `pivotcomp subtitles`. The result is
checked with the `srt` library and ffprobe, and `out/de.diff` holds the changes for reading.
"""

import argparse
import datetime
import itertools
import math
import random
import re
import shutil
import subprocess
import sys
import textwrap
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import srt

from pivotcomp.evaluation.tables import table
from pivotcomp.files import read_lines

CPS, WIDTH, LINES = 17, 42, 2
SHARE_OVER, DEEPEST_CUT = 1 / 3, 0.3
SHORTEST_SECONDS = 1


def cue_texts(sentence: str) -> Iterator[str]:
    """A sentence in even cues that keep to the line limits, ended at punctuation if it is near."""
    words = re.findall(r"(?:«\s)?\S+(?:\s[?!:;»]\S*)*", sentence)
    while words:
        rest = len(" ".join(words))
        even = rest / math.ceil(rest / (0.9 * WIDTH * LINES))
        heads = (" ".join(words[:count]) for count in range(1, len(words) + 1))
        costs = {
            (count, head): abs(len(head) - even) + 20 * head[-1].isalnum()
            for count, head in enumerate(heads, 1)
            if count == 1 or len(_wrap(head)) <= LINES
        }
        count, head = min(costs, key=costs.__getitem__)
        yield "\n".join(_wrap(head))
        words = words[count:]


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, break_on_hyphens=False)


def timed(texts: Iterator[str], rng: random.Random) -> Iterator[srt.Subtitle]:
    start = datetime.timedelta(seconds=1)
    for index, text in enumerate(texts, 1):
        over = rng.random() < SHARE_OVER
        share = 1 - rng.uniform(0, DEEPEST_CUT) if over else rng.uniform(1.02, 1.3)
        readable = math.ceil(share * len(text.replace("\n", "")))
        milliseconds = math.ceil(1000 * max(readable / CPS, SHORTEST_SECONDS))
        end = start + datetime.timedelta(milliseconds=milliseconds)
        yield srt.Subtitle(index, start, end, text)
        start = end + datetime.timedelta(milliseconds=100)


def complies(cue: srt.Subtitle) -> bool:
    lengths = [len(line) for line in unicodedata.normalize("NFC", cue.content).split("\n")]
    in_time = sum(lengths) <= CPS * (cue.end - cue.start).total_seconds()
    return in_time and len(lengths) <= LINES and max(lengths) <= WIDTH


def times(path: Path) -> str:
    entries = ["-v", "error", "-show_entries", "packet=pts,duration", "-of", "csv"]
    return subprocess.check_output(["ffprobe", *entries, str(path)], text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("bitext")
    parser.add_argument("--column", type=int, default=1)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--skip", type=int, default=0, help="sentences to pass over first")
    parser.add_argument("--cues", type=int, default=210)
    parser.add_argument("--folder", type=Path, required=True)
    args, options = parser.parse_known_args()
    if not shutil.which("ffprobe"):
        sys.exit("this benchmark needs ffprobe, which comes with FFmpeg")

    spoken = (row for row in read_lines(args.bitext) if not row.startswith("<"))  # not <title>
    rows = itertools.islice(spoken, args.skip, None)
    texts = (text for row in rows for text in cue_texts(row.split("\t")[args.column - 1]))
    before = list(timed(itertools.islice(texts, args.cues), random.Random(args.lang)))
    args.folder.mkdir(parents=True, exist_ok=True)
    source, output = args.folder / f"{args.lang}.srt", args.folder / f"{args.lang}.out.srt"
    source.write_text(srt.compose(before), encoding="utf-8")

    command = ["pivotcomp", "subtitles", source, "-o", output, "--lang", args.lang, "--diff"]
    run = subprocess.run([sys.executable, "-m", *command, *options], capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    source.with_suffix(".diff").write_text(run.stdout, encoding="utf-8")

    pairs = list(zip(before, srt.parse(output.read_text(encoding="utf-8")), strict=True))
    over = [(old, new) for old, new in pairs if not complies(old)]
    mended = sum(complies(new) for _, new in over)
    figures = {
        "cues": len(pairs),
        "over a limit": len(over),
        "comply afterwards": f"{mended} ({mended / max(len(over), 1):.1%})",
        "listed as missed": run.stderr.count(": missed: "),
        "other cues changed": sum(
            old != new for old, new in pairs if complies(old) or not complies(new)
        ),
        "same times in ffprobe": "yes" if times(source) == times(output) else "no",
    }
    print(table(["", *figures], [[args.lang, *map(str, figures.values())]]))


if __name__ == "__main__":
    main()
