import itertools
import random

import pytest

from pivotcomp.syntax.trees import Tree
from pivotcomp.syntax.words import split_words
from pivotcomp.text import measure
from pivotcomp.tightening.deletion import deletion_programme, join_kept


def random_sentence(rng, model):
    tokens = rng.choices([*model.words[1:], "an", "not"], k=rng.randint(3, 8))
    text = " ".join(token + rng.choice(["", "", "", ","]) for token in tokens).rstrip(",") + "."
    words = split_words(text, "en")
    real = [i for i, word in enumerate(words) if word.text.isalpha()]
    rng.shuffle(real)
    heads, relations = [real[0]] * len(words), ["punct"] * len(words)
    heads[real[0]], relations[real[0]] = -1, "root"
    for rank, i in enumerate(real[1:], 1):
        heads[i] = rng.choice(real[:rank])
        relations[i] = rng.choice(["amod", "advmod", "obl", "advcl", "conj", "det", "nsubj"])
    tags = rng.choices(["NOUN", "VERB", "ADJ"], k=len(words))
    return text, words, Tree([word.text for word in words], tags, heads, relations)


@pytest.mark.parametrize("unit", ["chars", "words"])
def test_the_integer_programme_equals_brute_force(model, unit):
    rng, solved = random.Random(0), 0
    for _ in range(40):
        text, words, tree = random_sentence(rng, model)
        programme = deletion_programme(text, words, tree, lang="en", model=model, unit=unit)
        longest = rng.randint(1, measure(text, unit))
        shortest = longest - rng.randint(0, 6)
        scores = {}
        for size in range(1, len(words) + 1):
            for kept in itertools.combinations(range(len(words)), size):
                asked = [then for given, then in programme.rules if given in (None, *kept)]
                if all(set(then) & set(kept) for then in asked):
                    nodes = [0, *(i + 1 for i in kept), len(words) + 1]
                    if shortest <= measure(join_kept(text, words, kept, "en"), unit) <= longest:
                        scores[kept] = sum(programme.scores[e] for e in itertools.pairwise(nodes))
        found = programme.solve(shortest, longest)
        assert (found is None) == (not scores)
        if found:
            assert scores[tuple(found)] == pytest.approx(max(scores.values()))
            solved += 1
    assert solved > 15


def every_solution(text, lang, heads, relations):
    words = split_words(text, lang)
    tree = Tree([word.text for word in words], ["NOUN"] * len(words), heads, relations.split())
    programme = deletion_programme(text, words, tree, lang=lang, model=None, unit="chars")
    solutions = (programme.solve(length, length) for length in range(len(text) + 1))
    return {join_kept(text, words, kept, lang) for kept in solutions if kept}


def test_subjects_negations_and_brackets_hold_and_articles_are_mended():
    text, heads = "An old man did not go (far).", [2, 2, 5, 5, 5, -1, 5, 5, 5, 5]
    relations = "det amod nsubj aux advmod root punct advmod punct punct"
    assert every_solution(text, "en", heads, relations) == {
        *(text, "An old man did not go."),
        *("A man did not go (far).", "A man did not go."),
    }


def test_french_is_elided_where_a_word_is_dropped():
    found = every_solution(
        "Voici le petit arbre.", "fr", [-1, 3, 3, 0, 0], "root det amod obj punct"
    )
    assert found == {"Voici le petit arbre.", "Voici l'arbre."}
