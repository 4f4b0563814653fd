"""Every compiled program is lowered for TPU and CUDA, which needs no such device."""

import functools
import types

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from pivotcomp.compression.shortening import Goal, shortening_request
from pivotcomp.models.transformer import Transformer, TransformerConfig
from pivotcomp.search.beam import search
from pivotcomp.search.branches import Branches, score_branches
from pivotcomp.train import load_config
from pivotcomp.training.batches import Example, pad
from pivotcomp.training.learners import WholeCgru
from pivotcomp.training.step import Steps
from pivotcomp.translators import batching
from pivotcomp.translators.packs import Pack


@pytest.fixture(scope="module")
def translator():
    return Pack("captions-en-fr").direction("fr", "en").translator


def lower(function, *arguments):
    """Exporting refuses host callbacks, and custom calls that a platform lacks."""
    exported = jax.export.export(jax.jit(function), platforms=["tpu", "cuda"])(*arguments)
    assert exported.platforms == ("tpu", "cuda") and "lapack" not in exported.mlir_module()
    return exported.mlir_module()


def test_the_training_step(translator):
    overrides = ["--config.dropout=0.1", "--config.precision=bfloat16"]
    config = load_config("configs/en_fr.py", "smoke", overrides)
    steps, key = (
        Steps(config, WholeCgru(config, translator.target), batching.local_mesh()),
        jax.random.key(0),
    )
    batch = pad([Example([5, 2], [6, 2])], range(steps.rows), [16])
    assert "bf16" in lower(steps.train, steps.initialise.eval_shape(key), batch, key, 0)


@pytest.mark.parametrize("family", ["cgru", "transformer"])
def test_the_search_and_the_scoring_of_arcs(translator, family):
    network, variables, size = translator.network, translator.variables, translator.target.size
    if family == "transformer":
        sizes = dict.fromkeys(("width", "head_size", "feed_forward"), 8)
        sizes |= dict.fromkeys(("heads", "encoder_layers", "decoder_layers", "start"), 1)
        sizes |= {"source_vocabulary": size, "target_vocabulary": size}
        network = Transformer(TransformerConfig(t5=True, activation="relu", epsilon=1e-6, **sizes))
        variables = jax.eval_shape(network.init, jax.random.key(0), jnp.ones((1, 4), jnp.int32))
    goal = Goal("A dog runs on the beach.", 15, "chars")
    request = shortening_request(translator, [[5, 2], [6, 2]], [0.5, 0.5], goal, soft=False)
    problem, mesh = batching.collate([request], batching.Shape(8, 2, 32, 32)), batching.local_mesh()

    run = functools.partial(search, network, beam=8, steps=32, mesh=mesh)
    module = lower(run, variables, translator.alphabet("chars"), problem)
    assert "stablehlo.while" in module and "all_reduce" not in module
    branches = Branches(*np.zeros((4, 8, 32), np.int32))
    run = functools.partial(score_branches, network, mesh=mesh)
    assert "dot_general" in lower(run, variables, problem.sources, branches)


def test_an_accelerators_batches_are_whole_tiles():
    chip = types.SimpleNamespace(memory_stats=lambda: {"bytes_limit": 1 << 34})
    mesh = types.SimpleNamespace(devices=np.array([chip] * 4), size=4)
    requests = [batching.Request(sources=[[1] * n], max_tokens=n) for n in range(1, 150)]
    planned = list(batching.plan(requests, 48, lambda _: 1, mesh))
    assert sorted(i for indices, _ in planned for i in indices) == list(range(len(requests)))
    assert all(s.rows % 32 == s.width % 32 == s.steps % 32 == 0 for _, s in planned)
