"""CTranslate2 on a published T5 checkpoint. It needs the `benchmarks` extra."""

import functools
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import sentencepiece
from race import Job

from pivotcomp import languages
from pivotcomp.text import tidy


def convert(name: str, folder: Path) -> Path:
    """Its own conversion, in a process that takes PyTorch's memory away with it."""
    from pivotcomp.translators.published import hub

    folder /= name.replace("/", "--")
    if not folder.exists():
        command = [sys.executable, "-m", "ctranslate2.converters.transformers", "--model", name]
        subprocess.run([*command, "--output_dir", folder], check=True, stdout=sys.stderr)
        (folder / "spiece.model").write_bytes((hub.fetch(name) / "spiece.model").read_bytes())
    return folder


class Peer:
    """One direction. It runs `workers` batches at once, on `threads` each."""

    def __init__(
        self, folder: Path, source: str, target: str, precision: str, workers: int, threads: int
    ) -> None:
        sys.modules.setdefault("transformers", None)  # type: ignore[arg-type]
        sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
        import ctranslate2  # It would import those two for its converters.

        self._pieces = sentencepiece.SentencePieceProcessor(str(folder / "spiece.model"))
        self._prompt = f"translate {languages.name(source)} to {languages.name(target)}:"
        self._model = ctranslate2.Translator(
            str(folder), compute_type=precision, inter_threads=workers, intra_threads=threads
        )

    def translate(self, texts: Sequence[str], beam: int, batch_size: int = 32) -> list[str]:
        """It sorts the texts by length, and batches them."""
        batch = [[*self._pieces.encode(f"{self._prompt} {x}", out_type=str), "</s>"] for x in texts]
        results = self._model.translate_batch(batch, beam_size=beam, max_batch_size=batch_size)
        return [tidy(self._pieces.decode(result.hypotheses[0])) for result in results]


def translating(
    legs: Sequence[tuple[Path, str, str]],
    precision: str,
    texts: Sequence[str],
    beam: int,
    workers: int,
    threads: int,
    batch: int,
) -> Job:
    """Through each converted checkpoint in turn, from its first language into its second."""
    peers = [Peer(*leg, precision, workers, threads) for leg in legs]
    for peer in peers:
        peer.translate([min(texts, key=len)] * workers, beam, 1)  # The first call sets things up.
    return lambda: functools.reduce(lambda x, peer: peer.translate(x, beam, batch), peers, texts)
