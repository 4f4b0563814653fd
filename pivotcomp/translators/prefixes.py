"""Asking a translator how likely tokens are after given prefixes."""

import collections
import functools
from collections.abc import Callable, Iterator, Sequence

import jax
import numpy as np

from pivotcomp.programs import run_program
from pivotcomp.search.branches import Branches, score_branches
from pivotcomp.translators.batching import Request, Shape, collate_sources
from pivotcomp.translators.translator import Translator

_SIZES = (32, 48, 64, 96, 128, 256, 512, 1024)
_PROMPT_ONLY = 12
_QUESTIONS_A_NODE = 4
_CPU_NODES, _ACCELERATOR_NODES = 128, 8192


class Prefixes:
    """Questions about one sentence. Prefixes that start alike share the work."""

    def __init__(self) -> None:
        self.nodes: dict[tuple[int, int], int] = {}  # by parent and token; the root is 0
        self.questions: dict[tuple[int, int], int] = {}  # by node and token

    def __len__(self) -> int:
        """The room that they take, in nodes."""
        return max(len(self.nodes) + 1, -(-len(self.questions) // _QUESTIONS_A_NODE))

    def ask(self, tokens: Sequence[int], places: Sequence[int]) -> list[int]:
        """Asks about the tokens at those places, and returns where the answers will be."""
        path = [0]
        for token in tokens[: max(places, default=0)]:
            path.append(self.nodes.setdefault((path[-1], token), len(self.nodes) + 1))
        return [
            self.questions.setdefault((path[p], tokens[p]), len(self.questions)) for p in places
        ]

    def mark(self) -> Callable[[], None]:
        """A function that takes back all that is asked from now on."""
        sizes = len(self.nodes), len(self.questions)

        def undo() -> None:
            for table, size in zip((self.nodes, self.questions), sizes, strict=True):
                while len(table) > size:
                    table.popitem()

        return undo


def answer(
    translator: Translator, requests: Sequence[Request], asked: Sequence[Prefixes], batch_size: int
) -> list[np.ndarray]:
    """The log probabilities for each set of questions, given its request's sources."""
    answers = [np.zeros(0)] * len(requests)

    def score(indices: list[int], shape: Shape) -> np.ndarray:
        sources = collate_sources([requests[index] for index in indices], shape)
        branches = _collate([asked[index] for index in indices], shape)
        program = functools.partial(run_program, score_branches)
        return translator.run(program, sources, branches, mesh=translator.mesh)

    batches = list(_plan(translator, requests, asked, batch_size))
    for indices, rows in translator.each_batch(score, batches):
        for index, row in zip(indices, rows, strict=False):
            answers[index] = row[: len(asked[index].questions)]
    return answers


def _plan(
    translator: Translator, requests: Sequence[Request], asked: Sequence[Prefixes], batch_size: int
) -> Iterator[tuple[list[int], Shape]]:
    """Sources and trees are padded to one size, and each size has one shape, to compile little.

    All positions are read at once, so on a CPU a sentence or two is a full load.
    """
    mesh, pivots = translator.mesh, max((len(r.sources) for r in requests), default=1)
    by_size = collections.defaultdict(list)
    for index, (request, prefixes) in enumerate(zip(requests, asked, strict=True)):
        nodes = room_for(max(request.width, len(prefixes)))
        by_size[_PROMPT_ONLY if request.width <= _PROMPT_ONLY else nodes, nodes].append(index)
    room = _CPU_NODES if mesh.devices.flat[0].platform == "cpu" else _ACCELERATOR_NODES
    for (width, nodes), indices in by_size.items():
        rows = max(min(room // (nodes * pivots), batch_size // mesh.size), 1) * mesh.size
        rows = mesh.size if len(indices) <= mesh.size else rows  # A lone sentence is not padded.
        for start in range(0, len(indices), rows):
            yield indices[start : start + rows], Shape(rows, pivots, width, nodes)


def room_for(count: int) -> int:
    """The size that so many nodes, or tokens of a source, are padded to."""
    return next((size for size in _SIZES if size >= count), count)


def _collate(asked: Sequence[Prefixes], shape: Shape) -> Branches:
    nodes = np.zeros((shape.rows, shape.steps, 2), np.int32)
    questions = np.zeros((shape.rows, shape.steps * _QUESTIONS_A_NODE, 2), np.int32)
    for row, prefixes in enumerate(asked):
        nodes[row, 1 : len(prefixes.nodes) + 1] = np.reshape(list(prefixes.nodes), (-1, 2))
        questions[row, : len(prefixes.questions)] = np.reshape(list(prefixes.questions), (-1, 2))
    arrays = nodes[..., 1], nodes[..., 0], questions[..., 0], questions[..., 1]
    return Branches(*jax.device_put(arrays))
