import json
import os
import pickle
import shutil

import huggingface_hub
import pytest
import safetensors.numpy

from pivotcomp import Budget, Compressor
from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.translators.published import hub
from pivotcomp.translators.published.checkpoint import Checkpoint


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def drop_a_tensor(folder):
    tensors = safetensors.numpy.load_file(folder / "model.safetensors")
    del tensors["decoder.final_layer_norm.weight"]
    safetensors.numpy.save_file(tensors, folder / "model.safetensors")


DAMAGE = {
    "safetensors: damaged or half-downloaded.*delete it": lambda f: cut_in_half(
        f / "model.safetensors"
    ),
    "spiece.model: damaged": lambda f: cut_in_half(f / "spiece.model"),
    "incomplete checkpoint: no model.safetensors": lambda f: (f / "model.safetensors").unlink(),
    "incomplete checkpoint: no spiece.model": lambda f: (f / "spiece.model").unlink(),
    "unsupported model type bart; name a T5": lambda f: edit_config(f, model_type="bart"),
    "activation mish": lambda f: edit_config(f, feed_forward_proj="mish"),
    "but the config makes it": lambda f: edit_config(f, d_ff=7),
    "no tensor decoder.final_layer_norm": drop_a_tensor,
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_bad_checkpoints_get_one_line(checkpoint_of, cause):
    folder = checkpoint_of("t5")
    DAMAGE[cause](folder)
    with pytest.raises(PivotcompError, match=cause) as caught:
        Checkpoint(str(folder))
    assert "\n" not in str(caught.value)


def test_a_pickle_that_names_a_function_is_not_run(checkpoint_of):
    folder = checkpoint_of("marian")

    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(folder / "ran"),)

    (folder / "model.safetensors").unlink()
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps(MakesAFolder()))
    with pytest.raises(PivotcompError, match="mkdir, which is not a tensor"):
        Checkpoint(str(folder))
    assert not (folder / "ran").exists()


def test_marian_takes_its_ids_tags_and_languages_from_its_files(checkpoint_of):
    folder = checkpoint_of("marian")
    ids, checkpoint = json.loads((folder / "vocab.json").read_text()), Checkpoint(str(folder))
    tag, *pieces, end = checkpoint.direction("en", "es").encode("the cat")
    assert (tag, end) == (ids[">>spa<<"], ids["</s>"])
    assert "".join(list(ids)[piece] for piece in pieces) == "▁the▁cat"
    assert not checkpoint.translator.alphabet("chars").allowed[tag]
    with pytest.raises(UsageError, match="cannot write it"):
        checkpoint.direction("en", "it")
    with pytest.raises(UsageError, match="translates en into roa, not de into fr"):
        checkpoint.direction("de", "fr")


def test_pivots_from_two_languages_and_another_vocabulary(checkpoint_of):
    models = {"forward": checkpoint_of("marian"), "backward": checkpoint_of("flan")}
    compressor = Compressor("en", pivot="fr,es", pivots=2, beam=2, dual=True, **models)
    (result,) = compressor.compress(["the cat sat on a mat"], Budget(max_chars=15))
    weights = [pivot.weight for pivot in result.pivots]
    assert [sum(weights[:2]), sum(weights[2:])] == pytest.approx([0.5, 0.5])
    assert result.status == "missed" or result.length <= 15


class FakeHub:
    """Serves one folder into a cache of the hub's layout, and can lose its connection."""

    def __init__(self, folder, cache):
        self.folder, self.repo = folder, cache / "models--someone--tiny"
        self.fails_at, self.calls = None, 0

    def model_info(self, name, timeout):
        self.calls += 1
        files = [{"rfilename": file} for file in [*os.listdir(self.folder), "tf_model.h5"]]
        return huggingface_hub.ModelInfo(id=name, siblings=files)

    def hf_hub_download(self, name, file):
        if file == self.fails_at:
            raise ConnectionError("connection reset\nand more")
        for part in ("refs", "snapshots/abc"):
            (self.repo / part).mkdir(parents=True, exist_ok=True)
        (self.repo / "refs" / "main").write_text("abc")
        return shutil.copy(self.folder / file, self.repo / "snapshots" / "abc")


def test_a_broken_download_is_finished_later_and_then_needs_no_network(
    checkpoint_of, tmp_path, monkeypatch
):
    fake = FakeHub(checkpoint_of("t5"), tmp_path / "cache")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub, "model_info", fake.model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fake.hf_hub_download)
    fake.fails_at = "model.safetensors"
    with pytest.raises(
        PivotcompError, match=r"cannot download.*\(connection reset\).*local folder"
    ):
        hub.fetch("someone/tiny")
    assert hub.cached("someone/tiny") is None
    fake.fails_at = None
    folder = hub.fetch("someone/tiny")
    assert sorted(os.listdir(folder)) == sorted(os.listdir(fake.folder))
    assert (hub.fetch("someone/tiny"), fake.calls) == (folder, 2)
