"""The cached, beam-searched Transformer against NumPy versions that have no cache and no batch."""

import math

import jax
import numpy as np
import pytest
import safetensors.numpy
from scipy.special import log_softmax, softmax

from pivotcomp.search.beam import search
from pivotcomp.search.compaction import search_in_stages
from pivotcomp.translators.batching import Request, Shape, collate
from pivotcomp.translators.prefixes import Prefixes, answer
from pivotcomp.translators.published.checkpoint import Checkpoint

HEADS, LAYERS = 2, 2


def attend(q, k, v, bias):
    q, k, v = (x.reshape(len(x), HEADS, -1).swapaxes(0, 1) for x in (q, k, v))
    return (
        (softmax(q @ k.swapaxes(1, 2) + bias, axis=-1) @ v).swapaxes(0, 1).reshape(q.shape[1], -1)
    )


def causal(length):
    return np.triu(np.full((length, length), -np.inf), 1)


def bucket(distance, count):
    exact = count // 2
    if distance < exact:
        return distance
    return min(exact + int(math.log(distance / exact, 20 / exact) * (count - exact)), count - 1)


def t5_logits(w, source, inputs):
    def linear(x, name):
        return x @ w[f"{name}.weight"].T

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-6) * w[f"{name}.weight"]

    def attention(x, memory, name, bias):
        k, v = linear(memory, f"{name}.k"), linear(memory, f"{name}.v")
        return linear(attend(linear(x, f"{name}.q"), k, v, bias), f"{name}.o")

    def feed_forward(x, name):
        if f"{name}.wi.weight" in w:
            return linear(np.maximum(linear(x, f"{name}.wi"), 0), f"{name}.wo")
        a = linear(x, f"{name}.wi_0")
        gelu = a / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (a + 0.044715 * a**3)))
        return linear(gelu * linear(x, f"{name}.wi_1"), f"{name}.wo")

    def stack(name, tokens, encoded=None):
        x, span = w["shared.weight"][tokens], range(len(tokens))
        table = w[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"].T
        if encoded is None:
            bias = table[:, [[bucket(abs(k - q), 4) + 4 * (k > q) for k in span] for q in span]]
        else:
            bias = table[:, [[bucket(max(q - k, 0), 8) for k in span] for q in span]] + causal(
                len(x)
            )
        for layer in (f"{name}.block.{index}.layer" for index in range(LAYERS)):
            y = norm(x, f"{layer}.0.layer_norm")
            x = x + attention(y, y, f"{layer}.0.SelfAttention", bias)
            if encoded is not None:
                y = norm(x, f"{layer}.1.layer_norm")
                x = x + attention(y, encoded, f"{layer}.1.EncDecAttention", 0)
            last = f"{layer}.{1 if encoded is None else 2}"
            x = x + feed_forward(norm(x, f"{last}.layer_norm"), f"{last}.DenseReluDense")
        return norm(x, f"{name}.final_layer_norm")

    x = stack("decoder", [0, *inputs], stack("encoder", source))
    return linear(x, "lm_head") if "lm_head.weight" in w else linear(x / 4, "shared")


def marian_logits(w, source, inputs):
    table = w["model.shared.weight"]

    def linear(x, name):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * w[f"{name}.weight"] + w[f"{name}.bias"]

    def attention(x, memory, name, bias):
        q = linear(x, f"{name}.q_proj") / math.sqrt(8)
        y = attend(q, linear(memory, f"{name}.k_proj"), linear(memory, f"{name}.v_proj"), bias)
        return norm(x + linear(y, f"{name}.out_proj"), f"{name}_layer_norm")

    def stack(name, tokens, encoded=None):
        angles = np.array([[p / 10000 ** (i / 8) for i in range(8)] for p in range(len(tokens))])
        x = table[tokens] * 4 + np.hstack([np.sin(angles), np.cos(angles)])
        for layer in (f"model.{name}.layers.{index}" for index in range(LAYERS)):
            x = attention(x, x, f"{layer}.self_attn", 0 if encoded is None else causal(len(x)))
            if encoded is not None:
                x = attention(x, encoded, f"{layer}.encoder_attn", 0)
            a = linear(x, f"{layer}.fc1")
            x = norm(x + linear(a / (1 + np.exp(-a)), f"{layer}.fc2"), f"{layer}.final_layer_norm")
        return x

    x = stack("decoder", [len(table) - 1, *inputs], stack("encoder", source))
    return (x @ table.T + w["final_logits_bias"])[:, :-1]  # without the pad token


@pytest.mark.parametrize("family", ["t5", "flan", "marian"])
def test_the_search_scores_its_outputs_as_the_reference_does(checkpoint_of, family):
    folder = checkpoint_of(family)
    weights = safetensors.numpy.load_file(folder / "model.safetensors")
    reference = marian_logits if family == "marian" else t5_logits
    direction = Checkpoint(str(folder)).direction("en", "fr")
    translator, texts = direction.translator, ["the cat sat on a mat far away.", "dogs run"]
    sources = [direction.encode(text) for text in texts]
    requests = [
        Request(sources=sources, weights=[0.3, 0.7], max_tokens=40),
        Request(sources=sources[1:], max_tokens=19),
    ]
    problem = collate(requests, Shape(rows=2, pivots=2, width=64, steps=48))
    alphabet = translator.alphabet("chars")
    found = search(translator.network, translator.variables, alphabet, problem, beam=3, steps=48)
    assert found.lengths.max() > 16, "must reach a second block of the cache"
    for request, *row in zip(requests, *jax.device_get(found), strict=True):
        for tokens, length, log_prob, _ in zip(*row, strict=True):
            path = [*tokens[:length], translator.target.end]
            mixed = sum(
                weight * np.exp(log_softmax(reference(weights, source, path[:-1]), axis=-1))
                for source, weight in zip(request.sources, request.weights, strict=True)
            )
            assert log_prob == pytest.approx(np.log(mixed[range(len(path)), path]).sum(), abs=2e-3)


@pytest.mark.parametrize("family", ["flan", "marian"])
def test_branches_are_scored_as_if_each_were_read_alone(checkpoint_of, family):
    folder = checkpoint_of(family)
    weights = safetensors.numpy.load_file(folder / "model.safetensors")
    reference = marian_logits if family == "marian" else t5_logits
    direction = Checkpoint(str(folder)).direction("en", "fr")
    sources = [direction.encode(text) for text in ("the cat sat on a mat.", "dogs run")]
    trunk = list(range(3, 23))
    paths = [trunk, [*trunk[:17], 5, 6], [*trunk[:4], 9, 8, 7], [*trunk[:4], 9, 4], [11, 3]]
    prefixes = Prefixes()
    places = [prefixes.ask(path, range(len(path))) for path in paths]
    assert len(prefixes) == 24
    request = Request(sources=sources, weights=[0.3, 0.7], max_tokens=0)
    (answers,) = answer(direction.translator, [request], [prefixes], batch_size=2)
    for path, its_places in zip(paths, places, strict=True):
        mixed = sum(
            weight * np.exp(log_softmax(reference(weights, source, path[:-1]), axis=-1))
            for source, weight in zip(sources, request.weights, strict=True)
        )
        assert answers[its_places] == pytest.approx(np.log(mixed[range(len(path)), path]), abs=1e-3)


def test_int8_follows_float32_loosely(checkpoint_of):
    folder, prefixes, answers = str(checkpoint_of("flan")), Prefixes(), []
    prefixes.ask(range(3, 23), range(20))
    for precision in ("float32", "int8"):
        direction = Checkpoint(folder, precision).direction("en", "fr")
        answers += answer(direction.translator, [direction.request("dogs run")], [prefixes], 2)
    assert direction.translator.variables["params"]["output"]["weight"].dtype == np.int8
    assert 0 < np.abs(answers[0] - answers[1]).mean() < 0.1 * answers[0].std()


def test_dropping_finished_rows_keeps_each_cache_with_its_sentence(checkpoint_of):
    direction = Checkpoint(str(checkpoint_of("t5"))).direction("en", "fr")
    translator, texts = direction.translator, ["dogs run", "the cat sat", "far away", "a mat"]
    requests = [
        Request(sources=[direction.encode(t)], max_tokens=n)
        for t, n in zip(texts, (4, 9, 22, 6), strict=True)
    ]
    problem, alphabet = collate(requests, Shape(4, 1, 32, 32)), translator.alphabet("chars")
    arguments = translator.network, jax.device_get(translator.variables), alphabet, problem
    whole = search(*arguments, beam=2, steps=32)
    staged = search_in_stages(*arguments, beam=2, steps=32, sizes=[2])
    np.testing.assert_array_equal(staged.tokens, whole.tokens)
    np.testing.assert_allclose(staged.log_probs, whole.log_probs, atol=1e-4)
