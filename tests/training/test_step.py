import types

import jax
import numpy as np
import pytest
from jax.sharding import Mesh
from scipy.special import log_softmax

from pivotcomp.train import load_config
from pivotcomp.training.batches import Example, pad
from pivotcomp.training.learners import WholeCgru
from pivotcomp.training.step import Steps
from pivotcomp.translators.packs import cgru_variables
from pivotcomp.translators.vocabulary import train_vocabulary

PAIRS = [("a cat", "un chat"), ("the dog runs", "le chien court"), ("a dog", "un chien")]


def first_steps(devices, precision):
    overrides = [
        "--config.batch_size=3",
        "--config.warmup_steps=0",
        f"--config.precision={precision}",
    ]
    config = load_config(
        "configs/en_fr.py", "smoke", [*overrides, "--config.model.length_input=none"]
    )
    vocabulary = train_vocabulary([text for pair in PAIRS for text in pair], 330)
    steps = Steps(config, WholeCgru(config, vocabulary), Mesh(jax.devices()[:devices], ("data",)))
    batch = pad([Example(*map(vocabulary.encode, pair)) for pair in PAIRS], range(steps.rows), [8])
    key = jax.random.key(0)
    state, losses = steps.initialise(key), []
    variables = cgru_variables(jax.device_get(state.params), steps.learner.architecture, vocabulary)
    for step in range(5):
        state, totals = steps.train(state, batch, key, step)
        losses.append(float(totals.loss))
    assert {leaf.dtype for leaf in jax.tree.leaves(state.params)} == {np.dtype("float32")}
    lowered = steps.train.func.lower(*steps.train.args, state, batch, key, 0)
    return losses, (steps.learner.network, variables, batch), lowered


@pytest.fixture(scope="module")
def one_device():
    return first_steps(1, "float32")


def test_the_loss_is_the_negative_log_likelihood_of_the_real_tokens(one_device):
    losses, (network, variables, (source, target, _)), _ = one_device
    logits = jax.jit(network.apply)(variables, source, source > 0, target, np.zeros(3, bool))
    chosen = np.take_along_axis(log_softmax(logits, axis=-1), target[..., None], -1)[..., 0]
    assert losses[0] == pytest.approx(-chosen[target > 0].sum(), rel=1e-5)
    assert losses[-1] < 0.8 * losses[0]


def test_two_devices_and_a_padding_row_give_the_same_losses_from_one_sum(one_device):
    losses, _, lowered = first_steps(2, "float32")
    assert losses == pytest.approx(one_device[0], rel=1e-3)
    sums = [line for line in lowered.compile().as_text().splitlines() if " all-reduce(" in line]
    assert 1 <= len(sums) <= 2  # The floats, and the count of tokens.
    assert not any("while" in line for line in sums)


def test_bfloat16_follows_float32_loosely(one_device):
    losses = first_steps(1, "bfloat16")[0]
    assert losses != one_device[0]
    assert losses == pytest.approx(one_device[0], rel=0.05)


def test_a_told_length_is_at_most_the_slack_above_the_true_one():
    seen = []

    def logits(fixed, params, batch, stretch, noise):
        jax.debug.callback(seen.append, stretch)
        return params * np.ones((64, 2, 3))

    learner = types.SimpleNamespace(
        fixed={},
        padding=0,
        logits=logits,
        initial_params=lambda key: np.ones((1, 1, 3), np.float32),
    )
    config = load_config("configs/en_fr.py", "small", ["--config.slack=0.2"])
    steps, key = Steps(config, learner, Mesh(jax.devices()[:1], ("data",))), jax.random.key(0)
    examples = [Example([1], [2], told=row < 16) for row in range(64)]
    steps.train(steps.initialise(key), pad(examples, range(64), [2]), key, 0)
    jax.effects_barrier()
    stretch = np.array(seen[0])
    told = stretch[stretch > 0]
    assert stretch[:16].all() and 28 < len(told) < 52
    assert 1 <= told.min() < 1.05 and 1.15 < told.max() <= 1.2
