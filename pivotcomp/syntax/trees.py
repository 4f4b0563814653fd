"""Dependency trees over our own words, with coarse Universal Dependencies labels."""

import dataclasses
from collections.abc import Sequence

TAGS = (
    *("X", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"),
    *("PROPN", "PUNCT", "SCONJ", "SYM", "VERB"),
)
RELATIONS = (
    *("dep", "root", "nsubj", "expl", "obj", "iobj", "arg", "obl", "xcomp", "ccomp", "advcl"),
    *("advmod", "nmod", "poss", "appos", "acl", "relcl", "amod", "nummod", "det", "case", "mark"),
    *("aux", "cop", "cc", "conj", "compound", "flat", "prt", "parataxis", "discourse", "punct"),
)
"""`arg` is an oblique that its verb selects, and `prt` a verb's particle."""

ROOT = -1

_COARSE = {
    "acl:relcl": "relcl",
    "compound:prt": "prt",
    "csubj": "nsubj",
    "det:poss": "poss",
    "fixed": "flat",
    "goeswith": "flat",
    "list": "parataxis",
    "nmod:poss": "poss",
    "obl:agent": "arg",
    "obl:arg": "arg",
    "vocative": "discourse",
}


@dataclasses.dataclass(frozen=True)
class Tree:
    """One sentence. Where punctuation attaches means nothing, and it is never a head."""

    words: Sequence[str]
    tags: Sequence[str]
    heads: Sequence[int]
    relations: Sequence[str]


def coarse(relation: str) -> str:
    """The name in `RELATIONS` for a treebank's relation."""
    general = relation.lower().partition(":")[0]
    known = general if general in RELATIONS else "dep"
    return _COARSE.get(relation.lower()) or _COARSE.get(general, known)


def slots(tree: Tree) -> list[str]:
    """The place that each word fills for its head: its relation, with its preposition if any."""
    markers: dict[int, str] = {}
    for word, head, relation in zip(tree.words, tree.heads, tree.relations, strict=True):
        if relation in ("case", "mark"):
            markers.setdefault(head, word.lower().replace("’", "'"))
    # Whether an oblique is selected is what a slot's frequency will show.
    general = ("obl" if relation == "arg" else relation for relation in tree.relations)
    return [f"{relation} {markers.get(index, '')}" for index, relation in enumerate(general)]
