"""Training a syntax model on trees."""

import bisect
import functools
import logging
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from pivotcomp.errors import PivotcompError
from pivotcomp.syntax.lexicon import FEATURES, UNKNOWN, Lexicon
from pivotcomp.syntax.network import Neighbours, Network, Sizes
from pivotcomp.syntax.storage import SyntaxModel, initial_params
from pivotcomp.syntax.trees import RELATIONS, ROOT, TAGS, Tree, slots

logger = logging.getLogger(__name__)

_WIDTHS = (10, 18, 26, 36, 56)
_BATCH_WORDS = 1500
_PUNCT = RELATIONS.index("punct")
_REPORT_STEPS = 200

# Users' text is often less tidy than a treebank's: the share of sentences that lose each thing.
_NO_CASE, _NO_COMMAS, _NO_STOP = 0.15, 0.06, 0.1


class _Batch(NamedTuple):
    ids: np.ndarray  # [batch, words, FEATURES]
    words: np.ndarray  # the first of those, with none hidden
    mask: np.ndarray
    tags: np.ndarray
    heads: np.ndarray  # the root heads itself
    relations: np.ndarray
    dependants: np.ndarray  # [batch, words, relations + slots]
    kept: np.ndarray  # dropout's masks


def train_model(
    trees: Sequence[Tree], lang: str, *, steps: int, dropout: float, seed: int = 0
) -> SyntaxModel:
    """Trains from scratch, on about 1,200 words a step. Trees of over 56 words are left out."""
    trees = [tree for tree in trees if len(tree.words) <= _WIDTHS[-1]]
    if not trees:
        raise PivotcompError(f"no sentences of up to {_WIDTHS[-1]} words to train on")
    lexicon = Lexicon.of(trees)
    sizes = Sizes(words=len(lexicon.words), slots=len(lexicon.slots))
    params = jax.jit(_initial_params, static_argnums=0)(sizes, jax.random.key(seed))
    optimizer = _optimizer(steps)
    state = jax.jit(optimizer.init)(params)

    @functools.partial(jax.jit, donate_argnums=(0, 1))
    def update(params: Any, state: Any, gradients: Any) -> tuple[Any, Any]:
        updates, state = optimizer.update(gradients, state, params)
        return optax.apply_updates(params, updates), state

    # Apart from the update, so that each width of batch compiles less.
    differentiate = jax.jit(jax.grad(functools.partial(_loss, Network(sizes)), has_aux=True))
    batches, right = _Batcher(lexicon, sizes, dropout, seed).batches(trees), []
    for step in range(1, steps + 1):
        gradients, share = differentiate(params, next(batches))
        params, state = update(params, state, gradients)
        right.append(float(share))
        if step % _REPORT_STEPS == 0:
            logger.info(f"step {step} of {steps}: {np.mean(right):.1%} of heads right")
            right.clear()
    return SyntaxModel(
        lang, sizes, lexicon, params["network"], {"sentences": len(trees), "steps": steps}
    )


def _initial_params(sizes: Sizes, key: Array) -> Any:
    first, second = jax.random.split(key)
    params = initial_params(sizes, first)
    ids, mask = jnp.zeros((1, 1, FEATURES), jnp.int32), jnp.ones((1, 1), bool)
    encoded = Network(sizes).apply({"params": params}, ids, mask, mask, method="encode")
    neighbours = Neighbours().init(second, encoded, ids[..., 0], ids[..., 0], mask)
    return {"network": params, "neighbours": neighbours}


def _optimizer(steps: int) -> optax.GradientTransformation:
    def schedule(peak: float) -> optax.Schedule:
        return lambda step: (
            peak * jnp.minimum(jnp.minimum((step + 1) / 30, 1), 1.4 * (1 - step / steps))
        )

    def kind(path: tuple[Any, ...], weight: Array) -> str:
        if path[-1].key == "embedding":
            return "table"
        return "matrix" if weight.ndim == 2 and min(weight.shape) >= 128 else "other"

    by_kind = {
        "table": optax.adam(schedule(0.01), b2=0.99),
        "matrix": optax.contrib.muon(schedule(0.02), weight_decay=0.02, ns_steps=4),
        "other": optax.adam(schedule(0.004), b2=0.99),
    }
    return optax.chain(
        optax.clip_by_global_norm(2.0),
        optax.partition(by_kind, functools.partial(jax.tree.map_with_path, kind)),
    )


def _loss(network: Network, params: Any, batch: _Batch) -> tuple[Array, Array]:
    """The mean loss for a word, and the share of heads that are right."""
    call = functools.partial(network.apply, {"params": params["network"]})
    counted = batch.mask & (batch.relations != _PUNCT)
    encoded: Any = call(batch.ids, batch.mask, counted, batch.kept, method="encode")
    as_head = jnp.take_along_axis(encoded.as_head, batch.heads[..., None], axis=1)
    relations = call(encoded.as_dependant, as_head, method="relations")
    valency = call(encoded.embedded, batch.tags, batch.relations, method="valency")
    guessed: Any = Neighbours().apply(
        params["neighbours"], encoded, batch.words, batch.tags, batch.mask
    )
    neighbours = jnp.mean(guessed.sum(axis=-1), where=batch.mask)
    surprise = optax.softmax_cross_entropy_with_integer_labels
    losses = (
        surprise(encoded.arcs, batch.heads)
        + surprise(relations, batch.relations)
        + 0.5 * surprise(encoded.tags, batch.tags)
        + 0.5 * optax.sigmoid_binary_cross_entropy(valency, batch.dependants).sum(axis=-1)
    )
    right = encoded.arcs.argmax(axis=-1) == batch.heads
    return jnp.mean(losses, where=counted) - 0.4 * neighbours, jnp.mean(right, where=counted)


class _Batcher:
    """Shuffles trees into batches of like length, for ever."""

    def __init__(self, lexicon: Lexicon, sizes: Sizes, dropout: float, seed: int) -> None:
        self._encode = functools.cache(functools.partial(lexicon.encode, affixes=sizes.affixes))
        self._slots = {slot: len(RELATIONS) + index for index, slot in enumerate(lexicon.slots)}
        self._sizes, self._dropout, self._random = sizes, dropout, np.random.default_rng(seed)

    def batches(self, trees: Sequence[Tree]) -> Iterator[_Batch]:
        waiting: dict[int, list[Tree]] = {width: [] for width in _WIDTHS}
        while True:
            for index in self._random.permutation(len(trees)):
                tree = self._roughen(trees[index])
                width = _WIDTHS[bisect.bisect_left(_WIDTHS, len(tree.words))]
                waiting[width].append(tree)
                if len(waiting[width]) == _BATCH_WORDS // width:
                    yield self._collate(waiting[width], width)
                    waiting[width].clear()

    def _roughen(self, tree: Tree) -> Tree:
        no_case, no_commas, no_stop = self._random.random(3) < (_NO_CASE, _NO_COMMAS, _NO_STOP)
        last = len(tree.words) - 1
        left = [
            index
            for index, (word, relation) in enumerate(zip(tree.words, tree.relations, strict=True))
            if not (no_commas and word == ",")
            and not (no_stop and index == last and word == "." and relation == "punct")
        ]
        moved = {old: new for new, old in enumerate(left)}
        return Tree(
            [tree.words[index].lower() if no_case else tree.words[index] for index in left],
            [tree.tags[index] for index in left],
            [moved.get(tree.heads[index], ROOT) for index in left],
            [tree.relations[index] for index in left],
        )

    def _collate(self, trees: Sequence[Tree], width: int) -> _Batch:
        sizes, shape = self._sizes, (len(trees), width)
        ids, mask = np.zeros((*shape, FEATURES), np.int32), np.zeros(shape, bool)
        tags, heads, relations = np.zeros((3, *shape), np.int32)
        dependants = np.zeros((*shape, len(RELATIONS) + sizes.slots), np.float32)
        for row, tree in enumerate(trees):
            there = row, slice(len(tree.words))
            ids[there], mask[there] = [self._encode(word) for word in tree.words], True
            tags[there] = [TAGS.index(tag) for tag in tree.tags]
            heads[there] = [i if head == ROOT else head for i, head in enumerate(tree.heads)]
            relations[there] = labels = [RELATIONS.index(name) for name in tree.relations]
            for head, label, slot in zip(tree.heads, labels, slots(tree), strict=True):
                if head != ROOT and label != _PUNCT:
                    dependants[row, head, label] = 1
                    dependants[row, head, self._slots.get(slot, label)] = 1
        words = ids[..., 0].copy()
        ids[..., 0][self._random.random(shape) < self._dropout / 3] = UNKNOWN
        draws = self._random.random((sizes.layers + 1, len(trees), 2 * sizes.hidden), np.float32)
        kept = (draws >= self._dropout) / np.float32(1 - self._dropout)
        return _Batch(ids, words, mask, tags, heads, relations, dependants, kept)
