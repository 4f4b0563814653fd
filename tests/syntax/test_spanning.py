import itertools

import numpy as np

from pivotcomp.syntax.spanning import best_tree


def is_tree(heads):
    def reaches_root(word):
        return any((word := heads[word]) == -1 for _ in heads)

    return heads.count(-1) == 1 and all(map(reaches_root, range(len(heads))))


def test_it_finds_the_best_of_all_trees_with_one_root():
    random = np.random.default_rng(0)
    for size in range(1, 6):
        trees = [list(h) for h in itertools.product(range(-1, size), repeat=size) if is_tree(h)]
        columns = np.where(np.array(trees) < 0, np.arange(size), trees)
        for _ in range(30):
            scores = random.normal(size=(size, size))
            assert best_tree(scores) == trees[scores[np.arange(size), columns].sum(1).argmax()]
