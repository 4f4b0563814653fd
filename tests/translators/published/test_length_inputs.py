import dataclasses
import json

import jax
import numpy as np
import pytest
import safetensors.numpy

from pivotcomp.errors import PivotcompError
from pivotcomp.train import main
from pivotcomp.translators import routes
from pivotcomp.translators.loading import Loader
from pivotcomp.translators.prefixes import Prefixes, answer
from pivotcomp.translators.published import length_inputs
from pivotcomp.translators.published.checkpoint import Checkpoint


def with_random_adapters(plain):
    network, random = plain.translator.network.clone(length_rank=3), np.random.default_rng(0)
    shapes = jax.eval_shape(lambda: length_inputs.initial_adapters(network, jax.random.key(0)))
    params = jax.tree.map(lambda x: random.standard_normal(x.shape, np.float32), shapes)
    return length_inputs.with_adapters(plain, 3, params), params


def test_it_changes_nothing_when_off_and_the_search_reads_it_as_training_does(checkpoint_of):
    plain = Checkpoint(str(checkpoint_of("flan"))).direction("en", "fr")
    told, _ = with_random_adapters(plain)
    requests = [dataclasses.replace(plain.request("dogs run"), length=n) for n in (0, 12)]
    before, after = (d.translator.search(requests, beam=2, batch_size=2) for d in (plain, told))
    assert [c.text for c in after[0]] == [c.text for c in before[0]] != [c.text for c in after[1]]
    assert after[0][0].log_prob == pytest.approx(before[0][0].log_prob, abs=1e-5)

    network, variables = told.translator.network, told.translator.variables
    source, path = np.array(requests[1].sources), [9, 20, 31, 12, 1]
    step = jax.jit(lambda *arrays: network.apply(variables, *arrays, method="step"))
    encode = jax.jit(
        lambda: network.apply(variables, source, source > 0, np.array([12]), 1, 16, method="encode")
    )
    (memory, state), stepwise = encode(), []
    for position, token in enumerate(path):
        logits, memory, state = step(memory, state, np.array([[path[position - 1]]]), position)
        stepwise.append(jax.nn.log_softmax(logits)[0, 0, token])
    prefixes = Prefixes()
    places = prefixes.ask(path, range(len(path)))
    (at_once,) = answer(told.translator, requests[1:], [prefixes], batch_size=2)
    assert at_once[places] == pytest.approx(np.array(stepwise), abs=1e-3)


def test_the_trainer_teaches_a_frozen_model_to_end_where_it_is_told(
    checkpoint_of, command, tmp_path
):
    """The source is always the same, so only the length input can tell when to end."""
    folder, bitext, workdir = checkpoint_of("marian"), tmp_path / "toy.tsv", tmp_path / "run"
    targets = [" ".join(["le"] * count) for count in (1, 2, 3, 4)]
    bitext.write_text("".join(f"the cat\t{target}\n" for target in targets * 8))
    frozen = (folder / "model.safetensors").read_bytes()
    changes = {"checkpoint": folder, "data.train": bitext, "data.dev": bitext, "shorten": 0}
    changes |= {
        "data.buckets": "(16,)",
        "max_steps": 250,
        "decay_steps": 250,
        "learning_rate": 0.02,
    }
    options = [f"--config.{name}={value}" for name, value in changes.items()]
    status, _, lines = command(
        "--config=configs/length_input.py:en-fr", *options, f"--workdir={workdir}", entry=main
    )
    assert status == 0 and "wrote the length input" in lines[-1]
    assert (folder / "model.safetensors").read_bytes() == frozen
    direction = Loader("float32").direction(str(workdir), "en", "fr")
    free = direction.request("the cat")
    requests = [dataclasses.replace(free, length=len(text), max_tokens=20) for text in targets]
    found = direction.translator.search(requests, beam=1, batch_size=4)
    assert [candidates[0].text for candidates in found] == targets


def test_a_file_that_does_not_fit_gets_its_cause(checkpoint_of, tmp_path):
    folder, path = checkpoint_of("t5"), tmp_path / "own.safetensors"
    _, params = with_random_adapters(Checkpoint(str(folder)).direction("en", "fr"))

    def refusal(target="fr"):
        with pytest.raises(PivotcompError) as caught:
            Loader("float32").direction(str(path), "en", target)
        return str(caught.value)

    length_inputs.save_length_input(
        path, length_inputs.LengthInput(str(folder), "fr", 4, params, {})
    )
    assert "for fr, not de" in refusal("de") and "other sizes" in refusal()
    safetensors.numpy.save_file({}, path, {"pivotcomp.length": json.dumps({"format_version": 2})})
    assert "format version 2" in refusal()
    path.write_bytes(b"junk")
    assert "not a length input" in refusal()


@pytest.mark.parametrize("lang", ["en", "fr", "de"])
def test_one_under_a_mebibyte_ships_for_each_routes_way_back(lang):
    checkpoint = routes.default_checkpoint(routes.default_pivot(lang), lang)
    path = length_inputs.shipped_file(checkpoint, lang)
    assert path.stat().st_size < 1 << 20
    assert length_inputs.load_length_input(path)[:2] == (checkpoint, lang)
