import jax
import numpy as np
import pytest
import yaml

from pivotcomp.errors import PivotcompError
from pivotcomp.models.cgru import CGRU, Architecture
from pivotcomp.translators import nematus
from pivotcomp.translators.loading import Loader
from pivotcomp.translators.packs import Pack, cgru_variables, weight_shapes

PACK = "captions-en-fr"


def free_logits(architecture, params, vocabulary):
    source, target = np.array([[5, 70, 900, 2]]), np.array([[44, 8, 2]])
    variables = cgru_variables(params, architecture, vocabulary)
    return jax.jit(CGRU(architecture).apply)(
        variables, source, source > 0, target, np.zeros(1, bool)
    )


def small_model(tied, length_input):
    vocabulary, random = Pack(PACK).vocabulary, np.random.default_rng(0)
    sizes = {"vocabulary_size": vocabulary.size, "embedding_size": 6, "hidden_size": 5}
    architecture = Architecture(**sizes, length_input=length_input, length_unit="chars", tied=tied)
    params = jax.tree.map(
        lambda shape: random.standard_normal(shape, np.float32),
        weight_shapes(architecture),
        is_leaf=lambda node: isinstance(node, tuple),
    )
    return architecture, params, vocabulary


@pytest.mark.parametrize(("tied", "length_input"), [(True, "remaining"), (False, "none")])
def test_a_model_comes_back_as_it_is_with_no_length_asked(tmp_path, tied, length_input):
    model = small_model(tied, length_input)
    nematus.export_model(tmp_path / "out", *model)
    architecture, params, _, target = nematus.import_model(tmp_path / "out" / "model.npz")
    np.testing.assert_allclose(
        free_logits(architecture, params, target), free_logits(*model), atol=1e-3
    )


def test_the_commands_export_a_pack_and_translate_with_it(command, tmp_path):
    (tmp_path / "in.txt").write_text("A dog runs on the beach.\n")
    languages, folder = ("--from", "en", "--to", "fr"), tmp_path / "marian"
    assert command("export", PACK, *languages, "-o", folder)[0] == 0
    status, output, _ = command("translate", tmp_path / "in.txt", *languages, "--model", folder)
    assert (status, output) == (0, "Un chien court sur la plage.\n")
    status, _, (line,) = command("export", PACK, *languages, "-o", folder)
    assert status == 1 and "name a new folder" in line


def change_arrays(change):
    def damage(folder):
        with np.load(folder / "model.npz") as file:
            arrays = dict(file)
        change(arrays)
        np.savez(folder / "model.npz", **arrays)

    return damage


def with_settings(**settings):
    text = np.frombuffer(yaml.safe_dump(settings).encode(), np.int8)
    return change_arrays(lambda arrays: arrays.update({"special:model.yml": text}))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (with_settings(type="transformer"), "--type is transformer"),
        (with_settings(**{"enc-depth": 4}), "--enc-depth is 4"),
        (change_arrays(lambda arrays: arrays.pop("decoder_U_nl")), "no 'decoder_U_nl'"),
        (change_arrays(lambda arrays: arrays.update(ff_state_W=np.ones((3, 3)))), "do not fit"),
        (change_arrays(lambda arrays: arrays.update(Wemb=np.array([{}]))), "allow_pickle"),
        (lambda folder: (folder / "model.npz").write_bytes(b"PK\3\4"), "not a shallow Nematus"),
        (lambda folder: (folder / "vocabulary.spm").write_text("a: 1"), "not a SentencePiece"),
        (lambda folder: (folder / "model.npz.decoder.yml").write_text("- ["), "`vocabs` must"),
        (lambda folder: (folder / "model.npz.decoder.yml").unlink(), "decoder.yml"),
    ],
)
def test_what_cannot_be_read_gets_its_cause(tmp_path, damage, cause):
    nematus.export_model(tmp_path / "out", *small_model(True, "none"))
    damage(tmp_path / "out")
    with pytest.raises(PivotcompError, match=cause):
        Loader("float32").direction(str(tmp_path / "out"), "en", "fr")


def test_vocabularies_are_found_beside_a_model_that_has_moved(tmp_path):
    *_, vocabulary = model = small_model(True, "none")
    nematus.export_model(tmp_path / "out", *model)
    text = "vocabs:\r\n  - /old/vocabulary.spm\r\n\r\n  - data/vocabulary.spm\r\n"
    (tmp_path / "out" / "model.npz.decoder.yml").write_bytes(text.encode("utf-8-sig"))
    assert nematus.import_model(tmp_path / "out" / "model.npz")[3].proto == vocabulary.proto
