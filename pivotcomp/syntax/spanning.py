"""The best tree from a table of arc scores (Chu, Liu and Edmonds)."""

import numpy as np

from pivotcomp.syntax.trees import ROOT

_SECOND_ROOT = 1e6


def best_tree(scores: np.ndarray) -> list[int]:
    """Each word's head in the best tree with one root.

    `scores` is [dependant, head] and finite; its diagonal scores a word as the root.
    """
    size = len(scores)
    graph = np.full((size + 1, size + 1), -np.inf)  # The last node stands above the root.
    graph[:size, :size] = scores
    graph[:size, size] = np.diagonal(scores) - _SECOND_ROOT
    np.fill_diagonal(graph, -np.inf)
    return [ROOT if head == size else int(head) for head in _arborescence(graph)[:size]]


def _arborescence(graph: np.ndarray) -> np.ndarray:
    heads = graph.argmax(axis=1)
    cycle = np.array(_a_cycle(heads), int)
    if not cycle.size:
        return heads
    # The cycle becomes node 0 of a smaller graph. To enter it, one member gives up its head.
    others = np.setdiff1d(np.arange(len(graph)), cycle)
    entering = graph[np.ix_(cycle, others)] - graph[cycle, heads[cycle]][:, None]
    leaving = graph[np.ix_(others, cycle)]
    smaller = np.full((len(others) + 1, len(others) + 1), -np.inf)
    smaller[0, 1:], smaller[1:, 0] = entering.max(axis=0), leaving.max(axis=1)
    smaller[1:, 1:] = graph[np.ix_(others, others)]
    found = _arborescence(smaller) - 1
    heads[others] = np.where(found[1:] < 0, cycle[leaving.argmax(axis=1)], others[found[1:]])
    heads[cycle[entering[:, found[0]].argmax()]] = others[found[0]]
    return heads


def _a_cycle(heads: np.ndarray) -> list[int]:
    grounded = {len(heads) - 1}
    for node in range(len(heads)):
        path: list[int] = []
        while node not in grounded:
            if node in path:
                return path[path.index(node) :]
            path.append(node)
            node = int(heads[node])
        grounded.update(path)
    return []
