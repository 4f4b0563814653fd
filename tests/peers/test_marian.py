"""Our cGRU against Marian's, on the same weights. Needs the `peers` extra."""

import subprocess
import sys
from pathlib import Path

import pytest

from pivotcomp.translators import nematus
from pivotcomp.translators.loading import Loader
from pivotcomp.translators.packs import Pack

pytest.importorskip("pymarian")
pytestmark = pytest.mark.peers

EXAMPLES = Path(__file__).parents[2] / "examples"


def marian(*arguments, lines=()):
    command = [sys.executable, "-m", "pymarian", *map(str, arguments), "--cpu-threads=1", "--quiet"]
    text = "".join(f"{line}\n" for line in lines)
    return subprocess.run(
        command, input=text, capture_output=True, text=True, check=True
    ).stdout.splitlines()


def test_marian_translates_with_an_exported_pack_as_we_do(tmp_path):
    pack, captions = Pack("captions-en-fr"), (EXAMPLES / "captions.en.txt").read_text().splitlines()
    nematus.export_model(
        tmp_path / "out", pack.architecture, pack.weights("en", "fr"), pack.vocabulary
    )
    theirs = marian(
        "decode", "-c", tmp_path / "out" / "model.npz.decoder.yml", "-b1", lines=captions
    )
    assert pack.direction("en", "fr").translate(captions, beam=1, batch_size=8) == theirs


@pytest.mark.parametrize("tying", [[], ["--tied-embeddings"]])
def test_we_translate_with_marians_own_model_as_it_does(tmp_path, tying):
    pairs = [line.split("\t") for line in (EXAMPLES / "toy.en-fr.tsv").read_text().splitlines()]
    for name, column in zip(("en", "fr"), zip(*pairs, strict=True), strict=True):
        (tmp_path / name).write_text("\n".join(column) + "\n")
    model, sources = tmp_path / "own.npz", [source for source, _ in pairs[:20]]
    options = "--type nematus --enc-cell gru-nematus --dec-cell gru-nematus --layer-normalization"
    options += " --dim-emb 16 --dim-rnn 24 --dim-vocabs 70 80 --mini-batch 16 --learn-rate 0.02"
    files = ["--train-sets", tmp_path / "en", tmp_path / "fr", "--model", model]
    files += ["--vocabs", tmp_path / "en.spm", tmp_path / "fr.spm"]
    marian("train", *options.split(), *tying, *files, "--after=200u", "--seed=1")
    theirs = marian("decode", "-c", f"{model}.decoder.yml", "-b1", lines=sources)
    ours = (
        Loader("float32").direction(str(model), "en", "fr").translate(sources, beam=1, batch_size=8)
    )
    assert ours == theirs and len(set(ours)) > 3
