"""Parses sentences with spaCy, and writes Universal Dependencies trees for `pivotcomp syntax`.

    python scripts/silver_trees.py en sentences.en silver.en.conllu

It needs spaCy and its `_md` model for the language. The English and German models make
prepositions and auxiliaries heads, so their trees are turned to make content words the heads.
"""

import dataclasses
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pivotcomp.cli.process import Parser, run_command
from pivotcomp.files import atomic_write, read_lines
from pivotcomp.text import tidy

MODELS = {"en": "en_core_web_md", "fr": "fr_core_news_md", "de": "de_core_news_md"}
NOMINAL = {"NOUN", "PROPN", "PRON", "NUM", "SYM", "X", "DET"}
VERBAL = {"VERB", "AUX"}
BE = {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "’s", "'re", "’re", "'m", "’m"}
SEIN = {"sein", "bin", "bist", "ist", "sind", "seid", "war", "warst", "waren", "sei", "seien"}
SEIN |= {"wäre", "wären", "gewesen"}


def pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


ENGLISH = pairs(
    "nsubjpass=nsubj csubjpass=csubj dobj=obj dative=iobj acomp=xcomp oprd=xcomp attr=xcomp "
    "auxpass=aux neg=advmod quantmod=advmod npadvmod=obl poss=nmod:poss predet=det preconj=cc "
    "intj=discourse nmod=compound relcl=acl:relcl prt=compound:prt prep=compound:prt "
    "agent=compound:prt pobj=obj pcomp=ccomp"
)
GERMAN = pairs(
    "sb=nsubj oa=obj oa2=obj og=obj da=iobj ag=nmod pg=nmod op=obl:arg cvc=obl:arg sbp=obl:agent "
    "pnc=flat uc=flat avc=flat rc=acl:relcl cp=mark pm=mark cm=case ac=case ng=advmod "
    "svp=compound:prt ju=cc cd=cc cj=conj app=appos ep=expl ph=expl par=parataxis rs=parataxis "
    "nmc=compound ams=obl dm=discourse vo=vocative pd=xcomp"
)
IN_NOUN_PHRASE = pairs(
    "ART=det PDAT=det PIAT=det PIDAT=det PWAT=det PPOSAT=det:poss PRELAT=det:poss ADJA=amod "
    "ADJD=amod CARD=nummod TRUNC=compound ADV=advmod"
)


@dataclasses.dataclass(eq=False)
class Node:
    index: int
    form: str
    pos: str
    tag: str
    relation: str
    head: Any = None


class Sentence:
    """A tree that can be rearranged."""

    def __init__(self, doc: Any) -> None:
        self.nodes = [Node(t.i, t.text.lower(), t.pos_, t.tag_, t.dep_.lower()) for t in doc]
        for token, node in zip(doc, self.nodes, strict=True):
            node.head = None if token.head.i == token.i else self.nodes[token.head.i]

    def below(self, node: Node, *relations: str) -> list[Node]:
        return [n for n in self.nodes if n.head is node and n.relation in relations]

    def deepest_first(self) -> list[Node]:
        def depth(node: Node) -> int:
            return 1 + depth(node.head) if node.head else 0

        return sorted(self.nodes, key=depth, reverse=True)

    def promote(self, child: Node, relation: str) -> None:
        """The child takes its head's place and dependants, and the head goes below it."""
        old = child.head
        for node in self.nodes:
            if node.head is old:
                node.head = child
        child.head, child.relation = old.head, old.relation
        old.head, old.relation = child, relation

    def is_noun_phrase(self, node: Node) -> bool:
        return node.pos in NOMINAL and not self.below(node, "cop")

    def is_clause(self, node: Node) -> bool:
        return node.pos in VERBAL or bool(self.below(node, "cop"))

    def flatten_coordination(self) -> None:
        """Every conjunct depends on the first, and a conjunction on the conjunct after it."""
        for node in self.nodes:
            while node.relation == "conj" and node.head.relation == "conj":
                node.head = node.head.head
        for node in self.nodes:
            if node.relation == "cc" and node.head.index < node.index:
                first = node.head.head if node.head.relation == "conj" else node.head
                later = [n for n in self.below(first, "conj") if n.index > node.index]
                node.head = later[0] if later else node.head


def turn_english(tree: Sentence) -> None:
    for node in tree.deepest_first():
        objects = tree.below(node, "pobj", "pcomp")
        if not objects and node.relation == "prep":
            objects = tree.below(node, "obl", "nmod:prep")
        if objects:
            child, modifies = objects[0], node.relation in ("prep", "agent", "dative", "pcomp")
            agent = node.relation == "agent"
            tree.promote(child, "mark" if child.pos in VERBAL else "case")
            if modifies:
                noun = child.head.pos in NOMINAL
                names = ("acl", "advcl") if child.pos in VERBAL else ("nmod:prep", "obl")
                child.relation = "obl:agent" if agent else names[not noun]
    for node in tree.deepest_first():
        if node.form not in BE or node.pos not in VERBAL:
            continue
        predicates = tree.below(node, "attr", "acomp")
        if tree.below(node, "expl"):
            for predicate in predicates:
                predicate.relation = "nsubj"
        elif not predicates and not tree.below(node, "ccomp", "xcomp"):
            predicates = [n for n in tree.below(node, "obl") if n.index > node.index]
        if predicates and not tree.below(node, "expl"):
            tree.promote(
                predicates[-1] if predicates[-1].relation == "acomp" else predicates[0], "cop"
            )
    for node in tree.nodes:
        between = tree.nodes[node.index : node.head.index] if node.head else []
        if node.relation == "aux" and node.tag == "TO":
            node.relation = "mark"
        elif node.relation == "ccomp" and any(n.form in (";", ":") for n in between):
            node.relation = "parataxis"
        else:
            node.relation = ENGLISH.get(node.relation, node.relation)
    tree.flatten_coordination()


def turn_german(tree: Sentence) -> None:
    for node in tree.nodes:
        if node.relation == "cj" and node.head.relation == "cd":
            node.head.head, node.head = node, node.head.head
    for node in tree.deepest_first():
        if node.tag in ("APPR", "APPRART", "APPO") and (inside := tree.below(node, "nk")):
            nouns = [n for n in inside if n.tag in ("NN", "NE") or n.pos == "PRON"]
            tree.promote(nouns[0] if nouns else inside[-1], "case")
    for node in tree.deepest_first():
        if node.form in SEIN and node.pos in VERBAL and (predicates := tree.below(node, "pd")):
            tree.promote(predicates[0], "cop")
        elif node.tag[:2] in ("VA", "VM"):
            verbs = [n for n in tree.below(node, "oc") if not tree.below(n, "sb", "cp")]
            if verbs:
                tree.promote(verbs[0], "aux")
    labels = [german_label(tree, node) for node in tree.nodes]
    for node, label in zip(tree.nodes, labels, strict=True):
        if node.relation == "re" and node.head.head:  # The clause that `es` or `darauf` stands for.
            node.head = node.head.head
        node.relation = label
    tree.flatten_coordination()


def german_label(tree: Sentence, node: Node) -> str:
    relation, clause = node.relation, tree.is_clause(node)
    if relation == "nk":
        return IN_NOUN_PHRASE.get(node.tag, "flat")
    if relation == "re":
        return "ccomp" if clause else "appos"
    if relation not in ("mo", "mnr", "cc", "oc", "op"):
        return GERMAN.get(relation, relation)
    of_noun = tree.is_noun_phrase(node.head) or (relation != "mo" and node.head.pos == "NOUN")
    if relation == "oc":
        return "acl" if of_noun else "ccomp" if tree.below(node, "sb", "cp") else "xcomp"
    if clause:
        return "acl" if of_noun else "advcl"
    if node.pos in NOMINAL or tree.below(node, "case", "cm") or relation == "op":
        return "nmod" if of_noun else GERMAN.get(relation, "obl")
    return "advmod"


TURNS: dict[str, Callable[[Sentence], None]] = {"en": turn_english, "de": turn_german}


def conllu(docs: Iterable[Any], lang: str) -> Iterator[str]:
    """The lines for those documents that spaCy takes to be one sentence."""
    for doc in docs:
        if sum(token.head.i == token.i for token in doc) != 1:
            continue
        tree = Sentence(doc)
        if lang in TURNS:
            TURNS[lang](tree)
        for token, node in zip(doc, tree.nodes, strict=True):
            head = node.head.index + 1 if node.head else 0
            spacing = "_" if token.whitespace_ else "SpaceAfter=No"
            fields = token.i + 1, token.text, "_", node.pos, "_", "_", head, node.relation, "_"
            yield "\t".join(map(str, (*fields, spacing)))
        yield ""


def main() -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("lang", choices=MODELS)
    parser.add_argument("sentences", help="one a line")
    parser.add_argument("output")
    args = parser.parse_args()
    import spacy

    pipeline = spacy.load(MODELS[args.lang], exclude=["ner", "lemmatizer", "senter"])
    docs = pipeline.pipe(map(tidy, read_lines(args.sentences)), batch_size=128)
    with atomic_write(args.output) as output:
        output.writelines(f"{line}\n" for line in conllu(docs, args.lang))
    return 0


if __name__ == "__main__":
    sys.exit(run_command(main))
