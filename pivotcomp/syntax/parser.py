"""Sentences in, trees out, with the model's doubts."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from pivotcomp.errors import UsageError
from pivotcomp.files import StrPath
from pivotcomp.programs import run_program
from pivotcomp.syntax.lexicon import FEATURES
from pivotcomp.syntax.network import Network
from pivotcomp.syntax.spanning import best_tree
from pivotcomp.syntax.storage import SyntaxModel, load_model
from pivotcomp.syntax.trees import RELATIONS, TAGS, Tree, slots
from pivotcomp.syntax.words import Word, is_punctuation, split_words

NO_MODEL = "none"
SHIPPED = Path(__file__).parent / "models"
GUESSES = 3
"""How many likely heads of each word get a label."""

_BATCH_WORDS = 256
_NARROWEST = 32
_PUNCT = RELATIONS.index("punct")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Parse:
    """The best tree of a sentence, and what else it might be.

    Attributes:
        guesses: [words, GUESSES], each word's likeliest heads. The root heads itself.
        chances: [words, GUESSES, relations], the probability of each such arc and label; 0 for
            punctuation.
        needs: [words, relations], how often a word like this has such a dependant at all.
        expected: [words, GUESSES], how often each of those heads has a dependant with this word's
            preposition; 0 if it has none that the model knows.
        rarity: [words], from 0 for the commonest to 1.
    """

    words: Sequence[Word]
    tags: Sequence[str]
    heads: Sequence[int]
    relations: Sequence[str]
    guesses: np.ndarray
    chances: np.ndarray
    needs: np.ndarray
    expected: np.ndarray
    rarity: np.ndarray


class Parser:
    """A dependency parser for one language."""

    def __init__(self, model: SyntaxModel) -> None:
        self._model, self._params = model, jax.device_put(model.params)
        encode = functools.partial(model.lexicon.encode, affixes=model.sizes.affixes)
        self._encode = functools.lru_cache(1 << 15)(encode)
        self._slots = {slot: len(RELATIONS) + i for i, slot in enumerate(model.lexicon.slots)}

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """A parse of each sentence. Time and memory grow with the square of its length."""
        return self.parse_words([split_words(text, self._model.lang) for text in texts])

    def parse_words(self, sentences: Sequence[Sequence[Word]]) -> list[Parse]:
        """The same, for sentences that are already split."""
        by_width: dict[int, list[int]] = {}
        for index, words in enumerate(sentences):
            width = max(1 << (len(words) - 1).bit_length(), _NARROWEST)
            by_width.setdefault(width, []).append(index)
        parses = {}
        for width, indices in by_width.items():
            rows = max(_BATCH_WORDS // width, 1)
            for start in range(0, len(indices), rows):
                batch = indices[start : start + rows]
                arrays = self._run([sentences[index] for index in batch], rows, width)
                for row, index in enumerate(batch):
                    own = (array[row, : len(sentences[index])] for array in arrays)
                    parses[index] = self._assemble(sentences[index], *own)
        return [parses[index] for index in range(len(sentences))]

    def _run(self, batch: Sequence[Sequence[Word]], rows: int, width: int) -> Sequence[np.ndarray]:
        ids = np.zeros((rows, width, FEATURES), np.int32)
        mask, may_head = np.zeros((2, rows, width), bool)
        for row, words in enumerate(batch):
            for index, word in enumerate(words):
                ids[row, index], mask[row, index] = self._encode(word.text), True
                may_head[row, index] = not is_punctuation(word.text)
        network = Network(self._model.sizes)
        return [
            may_head,
            *jax.device_get(run_program(_read, network, self._params, ids, mask, may_head)),
        ]

    def _assemble(self, words: Sequence[Word], *arrays: np.ndarray) -> Parse:
        is_word, tag_ids, arcs, guesses, labels, valency = arrays
        size = len(words)
        heads = best_tree(np.where(is_word[None], arcs[:, :size], -1e4)) if size else []
        own = [index if head < 0 else head for index, head in enumerate(heads)]
        ranks = (guesses == np.array(own, int)[:, None]).argmax(axis=1)
        below_root = labels[np.arange(size), ranks] * (np.array(RELATIONS) != "root")
        relations = [
            "root" if head < 0 else RELATIONS[label] if real else "punct"
            for head, label, real in zip(heads, below_root.argmax(axis=1), is_word, strict=True)
        ]
        tags = [TAGS[tag] if real else "PUNCT" for tag, real in zip(tag_ids, is_word, strict=True)]
        chances = np.exp(np.take_along_axis(arcs, guesses, axis=1)) * is_word[:, None]
        guesses = np.minimum(guesses, size - 1)  # Padding is guessed only with no chance at all.
        expected = np.zeros(guesses.shape, np.float32)
        for index, slot in enumerate(slots(Tree([w.text for w in words], tags, heads, relations))):
            marker = slot.partition(" ")[2]
            for rank, head in enumerate(guesses[index] if marker else ()):
                relation = RELATIONS[labels[index, rank].argmax()].replace("arg", "obl")
                if column := self._slots.get(f"{relation} {marker}"):
                    expected[index, rank] = valency[head, column]
        return Parse(
            words=words,
            tags=tags,
            heads=heads,
            relations=relations,
            guesses=guesses,
            chances=chances[..., None] * labels,
            needs=valency[:, : len(RELATIONS)],
            expected=expected,
            rarity=np.array([self._model.lexicon.rarity(word.text) for word in words]),
        )


@functools.partial(jax.jit, static_argnums=0)
def _read(network: Network, params: Any, ids: Array, mask: Array, may_head: Array) -> list[Array]:
    """Tags, the arcs' log probabilities, the likeliest heads, their labels, and valency."""
    call = functools.partial(network.apply, {"params": params})
    encoded: Any = call(ids, mask, may_head, method="encode")
    arcs, tags = jax.nn.log_softmax(encoded.arcs), encoded.tags.argmax(axis=-1)
    guesses = jax.lax.top_k(arcs, GUESSES)[1]
    as_head = encoded.as_head[jnp.arange(len(ids))[:, None, None], guesses]
    as_dependant = jnp.broadcast_to(encoded.as_dependant[:, :, None], as_head.shape)
    logits: Any = call(as_dependant, as_head, method="relations")
    labels = jax.nn.softmax(logits.at[..., _PUNCT].set(-jnp.inf))
    valency: Any = call(encoded.embedded, tags, labels[:, :, 0].argmax(-1), method="valency")
    return [tags, arcs, guesses, labels, jax.nn.sigmoid(valency)]


def load_parser(lang: str, path: StrPath | None = None) -> Parser | None:
    """The parser in that file, or else the one that ships for the language, if there is one."""
    if path is None:
        return _shipped_parser(lang)
    if str(path).lower() == NO_MODEL:
        return None
    model = load_model(path)
    if model.lang != lang:
        raise UsageError(f"{path} is a syntax model for {model.lang}, not {lang}")
    return Parser(model)


@functools.cache
def _shipped_parser(lang: str) -> Parser | None:
    path = SHIPPED / f"{lang}.safetensors"
    return Parser(load_model(path)) if path.is_file() else None


def accuracy(parser: Parser, trees: Sequence[Tree]) -> dict[str, float]:
    """The percentage of words with the right head (UAS), and the right label too (LAS)."""
    parses = parser.parse_words([[Word(word, 0, 0) for word in tree.words] for tree in trees])
    right = [
        (head == parse.heads[i], head == parse.heads[i] and relation == parse.relations[i])
        for tree, parse in zip(trees, parses, strict=True)
        for i, (head, relation) in enumerate(zip(tree.heads, tree.relations, strict=True))
        if relation != "punct"
    ]
    return dict(zip(("UAS", "LAS"), np.round(100 * np.mean(right, 0), 1).tolist(), strict=True))
