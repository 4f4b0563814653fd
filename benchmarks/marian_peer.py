"""Marian on the same cGRU. It needs the `benchmarks` extra."""

import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from race import CORES, Job, Timed


def decoding(model: Path, texts: Sequence[str], beam: int, batch: int, growth: float = 3) -> Job:
    """Each core has its own batches of sorted input. An output may be `growth` times its source."""
    import pymarian

    options = f"-c {shlex.quote(f'{model}.decoder.yml')} --quiet --cpu-threads {CORES} -b {beam}"
    options += f" --mini-batch {batch} --maxi-batch 1000 --max-length-factor {growth}"
    translator = pymarian.Translator(options)
    translator.translate(list(texts[:CORES]))  # Its first call sets up its memory.
    return lambda: [" ".join(line.split()) for line in translator.translate(list(texts))]


def training(folder: Path, options: Mapping[str, Any], updates: int, tokens: int) -> Job:
    """Its time for so many updates, by its own log. One more comes first, and is not counted."""
    flags = [
        f"--{name}" if value is True else f"--{name}={value}"
        for name, value in options.items()
        if value
    ]
    flags += [
        "--train-sets",
        f"{folder}/source",
        f"{folder}/target",
        "--vocabs",
        *[f"{folder}/vocabulary.spm"] * 2,
    ]
    flags += [f"--cpu-threads={CORES}", "--sync-sgd", "--disp-freq=1u", f"--after={updates + 1}u"]
    flags += ["--shuffle=none", "--maxi-batch=1", "--maxi-batch-sort=none", "--max-length=1000"]

    def train() -> Timed:
        with tempfile.TemporaryDirectory() as work:
            command = [
                sys.executable,
                "-m",
                "pymarian",
                "train",
                f"--model={work}/model.npz",
                *flags,
            ]
            log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        steps = re.findall(r"Cost \S+ \* ([\d,]+) .*? Time ([\d.]+)s", log)[1:]
        assert sum(int(n.replace(",", "")) for n, _ in steps) == tokens, f"other batches:\n{log}"
        return Timed(sum(float(s) for _, s in steps), tokens)

    return train
