"""The cGRU against a plain NumPy version of its equations, one unpadded sentence at a time."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from pivotcomp.models.cgru import CGRU, TYPICAL_LENGTHS, Architecture, _energies
from pivotcomp.translators.packs import initial_params

VOCABULARY, E, D = 11, 6, 5
COSTS = np.array([[0, 0, 0, 1, 2, 3, 1, 2, 3, 4, 5], [0, 0, 0, 2, 3, 4, 1, 2, 3, 4, 6]], np.int32)
SOURCES = [[3, 4, 5, 6, 7, 2], [8, 9, 2]]
TARGETS = [[5, 3, 2], [10, 4, 4, 7, 2]]


def norm(x, p):
    return (x - x.mean()) / np.sqrt(x.var() + 1e-5) * p["scale"] + p["bias"]


def affine(x, p):
    return x @ p["dense"]["kernel"] + p["dense"].get("bias", 0)


def layer(x, p):
    return norm(affine(x, p), p["norm_0"])


def gru(x, h, p):
    from_x, from_h = affine(x, p["input"]), affine(h, p["state"])
    gates = norm(from_x[: 2 * D], p["input"]["norm_0"]) + norm(
        from_h[: 2 * D], p["state"]["norm_0"]
    )
    reset, update = np.split(1 / (1 + np.exp(-gates)), 2)
    recurrent = reset * norm(from_h[2 * D :], p["state"]["norm_1"])
    candidate = np.tanh(norm(from_x[2 * D :], p["input"]["norm_1"]) + recurrent)
    return update * h + (1 - update) * candidate


def run_gru(inputs, p):
    states = [np.zeros(D)]
    for x in inputs:
        states.append(gru(x, states[-1], p))
    return np.array(states[1:])


def reference_logits(p, architecture, source, target, length):
    def table(name):
        return p["target_embedding" if architecture.tied else name]["embedding"]

    x = table("source_embedding")[source]
    backward = run_gru(x[::-1], p["encoder"]["backward"])[::-1]
    a = np.concatenate([run_gru(x, p["encoder"]["forward"]), backward], axis=1)
    start = a.mean(axis=0)
    if architecture.length_input != "none":
        vector = p["length_vector"]["vector"] / TYPICAL_LENGTHS["chars"] * length
        start = np.concatenate([start, vector if length else p["length_vector"]["withheld"]])
    s, y, remaining, logits = np.tanh(layer(start, p["initial"])), np.zeros(E), length, []
    for j, token in enumerate(target):
        if architecture.length_input == "remaining" and length:
            angles = remaining * 400.0 ** (-np.arange(16) / 15)
            y = y + affine(np.concatenate([np.sin(angles), np.cos(angles)]), p["remaining_length"])
        middle, att = gru(y, s, p["first_cell"]), p["attention"]
        z = [np.tanh(layer(h, att["key"]) + layer(middle, att["query"])) @ att["energy"] for h in a]
        c = np.exp(z) / np.exp(z).sum() @ a
        s = gru(c, middle, p["second_cell"])
        t = layer(s, p["read_hidden"]) + layer(y, p["read_previous"]) + layer(c, p["read_context"])
        logits.append(table("output_embedding") @ np.tanh(t) + p["output_bias"])
        y, remaining = table("target_embedding")[token], remaining - COSTS[min(j, 1), token]
    return np.array(logits)


def padded(rows, width=8):
    return jnp.array([row + [0] * (width - len(row)) for row in rows])


@pytest.mark.parametrize(
    ("length_input", "tied"), [("initial", False), ("remaining", True), ("none", True)]
)
def test_training_and_stepping_follow_the_equations(length_input, tied):
    architecture = Architecture(
        vocabulary_size=VOCABULARY,
        embedding_size=E,
        hidden_size=D,
        length_input=length_input,
        length_unit="chars",
        tied=tied,
    )
    random = np.random.default_rng(0)
    shapes = jax.eval_shape(lambda: initial_params(architecture, jax.random.key(0)))
    params = jax.tree.map(lambda leaf: random.normal(0, 0.7, leaf.shape), shapes)
    assert "bias" in params["first_cell"]["input"]["dense"]
    assert "bias" in params["second_cell"]["state"]["dense"]
    assert "bias" not in params["second_cell"]["input"]["dense"]
    model, source, target = CGRU(architecture), padded(SOURCES), padded(TARGETS)
    lengths = [0, 5 + 3 + 3 + 2]  # The first is withheld.

    @jax.jit
    def both_ways(variables):
        def step(carry, position):
            logits, *carry = model.apply(
                variables, *carry, target[:, position - 1, None], position, method="step"
            )
            return tuple(carry), logits[:, 0]

        start = model.apply(
            variables, source, source > 0, jnp.array(lengths), 1, 8, method="encode"
        )
        stepped = jax.lax.scan(step, start, jnp.arange(8))[1].swapaxes(0, 1)
        return model.apply(variables, source, source > 0, target, jnp.array([False, True])), stepped

    for logits in both_ways({"params": params, "constants": {"piece_lengths": COSTS}}):
        for row, case in enumerate(zip(SOURCES, TARGETS, lengths, strict=True)):
            expected = reference_logits(params, architecture, *case)
            np.testing.assert_allclose(logits[row, : len(expected)], expected, atol=2e-4)

    # A tree in which the target's path is broken up by other branches.
    tokens, parents = (
        jnp.array([[0, 4, TARGETS[0][0], 6, TARGETS[0][1]]]),
        jnp.array([[0, 0, 0, 1, 2]]),
    )
    read = jax.jit(functools.partial(model.apply, method="read_tree"))
    variables = {"params": params, "constants": {"piece_lengths": COSTS}}
    logits = read(variables, source[:1], source[:1] > 0, jnp.array([0]), tokens, parents)
    expected = reference_logits(params, architecture, SOURCES[0], TARGETS[0], 0)
    np.testing.assert_allclose(logits[0, ::2], expected[:3], atol=2e-4)


def test_the_attentions_own_gradient_is_that_of_tanh():
    random = np.random.default_rng(0)
    *inputs, upstream = (
        random.standard_normal(s, np.float32) for s in ((2, 4, 5), (2, 3, 5), 5, (2, 3, 4))
    )

    def plain(keys, queries, vector):
        return jnp.sum(upstream * ((jnp.tanh(keys[:, None] + queries[:, :, None]) - 1) @ vector))

    def ours(keys, queries, vector):
        return jnp.sum(upstream * _energies(jnp.exp(2 * keys), jnp.exp(2 * queries), vector))

    gradients = (jax.jit(jax.grad(f, (0, 1, 2)))(*inputs) for f in (ours, plain))
    for found, expected in zip(*gradients, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)
