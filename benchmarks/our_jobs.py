"""Our side of each race. JAX is imported late, since a peer's process imports this module too."""

import argparse
import dataclasses
import io
import itertools
import os
import string
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from race import Job

if TYPE_CHECKING:
    from pivotcomp.translators.vocabulary import Vocabulary

PACK = "captions-en-fr"
PAPER_PIECES = 32_000


def translating(
    name: str, precision: str, texts: Sequence[str], beam: int, as_long: bool = False
) -> Job:
    """English into French. If `as_long`, an output may have no more pieces than its source."""
    from pivotcomp.compression.settings import BATCH_SIZE
    from pivotcomp.translators.loading import Loader

    direction = Loader(precision).direction(name, "en", "fr")
    if not as_long:
        return lambda: direction.translate(texts, beam=beam, batch_size=BATCH_SIZE)

    def translate() -> list[str]:
        free = map(direction.request, texts)
        requests = [dataclasses.replace(request, max_tokens=request.width) for request in free]
        found = direction.translator.search(requests, beam=beam, batch_size=BATCH_SIZE)
        return [candidates[0].text for candidates in found]

    return translate


def compressing(texts: Sequence[str]) -> Job:
    """With the default options, at a rate of 0.75."""
    from pivotcomp import Budget, Compressor

    compressor = Compressor()
    return lambda: [result.text for result in compressor.compress(texts, Budget(rate=0.75))]


def pivoting(texts: Sequence[str], pivots: int) -> Job:
    """The pack's `rewrite` at a rate of 0.75: there at beam 10, and back at the default beam."""
    from pivotcomp.cli import options
    from pivotcomp.compression.pivoting import find_pivots
    from pivotcomp.compression.rewriting import translate_back
    from pivotcomp.compression.shortening import Goal
    from pivotcomp.translators.loading import load_routes

    routes = load_routes("en", [], PACK, PACK, "float32")
    goals = [Goal(text, int(0.75 * len(text)), "chars") for text in texts]
    parser = argparse.ArgumentParser()
    options.add_device_options(parser)
    options.add_method_options(parser)
    settings = options.check_settings(parser.parse_args(["--method=rewrite", f"--pivots={pivots}"]))
    return lambda: translate_back(routes, goals, find_pivots(routes, goals, settings, 10), settings)


def starting(cache: Path, sentence: str) -> Job:
    """The whole command for one sentence. The first turn warms its cache."""
    command = [sys.executable, "-m", "pivotcomp", "compress", "--rate=0.75"]
    settings = {"JAX_ENABLE_COMPILATION_CACHE": "true", "JAX_COMPILATION_CACHE_DIR": str(cache)}
    env = os.environ | settings
    return lambda: subprocess.run(command, input=sentence.encode(), env=env, check=True).returncode


def importing() -> Job:
    """The least that such a command must do: import JAX and Flax, and read both translators."""
    from pivotcomp.translators import routes
    from pivotcomp.translators.published import hub

    files = [hub.fetch(name) / "model.safetensors" for name in routes.DOWNLOAD_MIB]
    script = (
        "import sys, jax, flax.linen, safetensors.numpy as s; [*map(s.load_file, sys.argv[1:])]"
    )
    return lambda: subprocess.run([sys.executable, "-c", script, *files], check=True).returncode


def made_up_vocabulary() -> tuple["Vocabulary", list[str]]:
    """As many pieces as the paper's, and the words that they spell."""
    import sentencepiece

    from pivotcomp.translators.vocabulary import END, PAD, UNKNOWN, Vocabulary

    letters = itertools.product(string.ascii_lowercase, repeat=4)
    words, model = list(map("".join, itertools.islice(letters, PAPER_PIECES - 3))), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(words),
        model_writer=model,
        model_type="word",
        vocab_size=PAPER_PIECES,
        character_coverage=1.0,
        pad_id=PAD,
        unk_id=UNKNOWN,
        eos_id=END,
        bos_id=-1,
        minloglevel=2,
    )
    return Vocabulary(model.getvalue()), words


def export_models(folder: Path) -> tuple[Path, Path, list[str]]:
    """The pack and a paper-size model in Marian's format, and the words of the second.

    Its weights are random, and it never ends of its own accord.
    """
    import jax

    from pivotcomp.models.cgru import Architecture
    from pivotcomp.training.config import paper_config
    from pivotcomp.translators import nematus
    from pivotcomp.translators.packs import Pack, initial_params

    pack, (vocabulary, words) = Pack(PACK), made_up_vocabulary()
    nematus.export_model(
        folder / "pack", pack.architecture, pack.weights("en", "fr"), pack.vocabulary
    )
    architecture = Architecture(vocabulary_size=vocabulary.size, **paper_config("en", "fr").model)
    shapes = jax.eval_shape(lambda: initial_params(architecture, jax.random.key(0)))
    random = np.random.default_rng(0)
    params = jax.tree.map(lambda x: 0.1 * random.standard_normal(x.shape, np.float32), shapes)
    params["output_bias"][: vocabulary.end + 1] = -30
    nematus.export_model(folder / "paper", architecture, params, vocabulary)
    return folder / "pack" / nematus.MODEL, folder / "paper" / nematus.MODEL, words


def multiplications(params: Any, tied: bool = False) -> tuple[int, int]:
    """A network's products with its weights, for each source token and for each target token."""
    from flax.traverse_util import flatten_dict

    counts = [0, 0]
    for path, array in flatten_dict(params, sep="/").items():
        is_output = path.startswith("target_embedding" if tied else "output_embedding")
        if is_output or path.endswith(("kernel", "weight")):
            once = "encoder", "attention/key", "source_attention/key", "source_attention/value"
            counts[not any(f"/{part}/" in f"/{path}" for part in once)] += array.size
    return counts[0], counts[1]


def decoding_flops(name: str, beam: int, texts: Sequence[str], outputs: Sequence[str]) -> float:
    """What the weights' products need for beams as long as the outputs, with no padding."""
    from pivotcomp.translators.loading import Loader

    direction = Loader("float32").direction(name, "en", "fr")
    reading, writing = multiplications(direction.translator.variables["params"])
    read = sum(len(direction.encode(text)) for text in texts)
    written = sum(len(direction.translator.target.encode(text)) for text in outputs)
    return 2 * (reading * read + writing * beam * written)
