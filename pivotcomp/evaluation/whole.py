"""`whole`: is the compression a sentence, or a stump of one?

Every check is relative to the source, which may itself be a heading or a fragment.
"""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import regex

from pivotcomp.evaluation import pretrained
from pivotcomp.evaluation.endings import EndingModel

# Chosen on MOSS dev, for all three languages at once.
MIN_END_PROBABILITY = 0.03

_FINAL_PUNCTUATION = regex.compile(r"(?r)[^\p{L}\p{M}\p{N}\p{Sc}%]*\Z")
# spaCy's English, French and German models each have their own names for relations.
_SUBJECTS = {"nsubj", "nsubjpass", "csubj", "csubjpass", "expl", "sb", "ep"}
_SUBJECTS |= {"nsubj:pass", "expl:subj"}
_AUXILIARIES = {"aux", "auxpass", "aux:pass", "aux:tense", "cop"}
_SUBORDINATORS = {"mark", "cp"}
_COORDINATE = {"conj", "cj", "cd", "parataxis"}
_VERBS = {"VERB", "AUX"}
_CANNOT_END = {"article", "CCONJ", "SCONJ", "ADP"}
_CANNOT_FOLLOW = {
    "article": {"article", "finite", "ADP", "CCONJ", "SCONJ"},
    "ADP": {"finite", "CCONJ"},
    "CCONJ": {"CCONJ"},
}


@dataclasses.dataclass(frozen=True)
class Outline:
    """What `whole` needs to know of a parse.

    Attributes:
        ending: the last two words.
        predicate: whether there is a main verb.
        subject: whether there is a main verb with a subject.
        loose: each word that lacks what it leads to, with the word that follows it instead.
    """

    ending: tuple[str, ...]
    predicate: bool
    subject: bool
    loose: frozenset[tuple[str, str]]


class WholeJudge:
    """Passes an output that keeps its main clause, leaves nothing dangling, and can end there."""

    def __init__(self, lang: str) -> None:
        self._parser = pretrained.load_parser(lang)
        self._ending = EndingModel(lang)
        self._outlines: dict[str, Outline] = {}

    def __call__(self, sources: Sequence[str], outputs: Sequence[str]) -> list[bool]:
        bare = map(without_final_punctuation, sources), map(without_final_punctuation, outputs)
        pairs = list(zip(*bare, strict=True))
        self._parse([text for pair in pairs for text in pair])
        outline = self._outlines
        sound = [(s, o) for s, o in pairs if o and keeps_structure(outline[s], outline[o])]
        # An output that ends as its source does can end there, whatever the model thinks.
        doubtful = [(s, o) for s, o in sound if outline[s].ending != outline[o].ending]
        chances = zip(doubtful, self._ending([output for _, output in doubtful]), strict=True)
        passed = set(sound) - {pair for pair, chance in chances if chance < MIN_END_PROBABILITY}
        return [output == source or (source, output) in passed for source, output in pairs]

    def _parse(self, texts: list[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self._outlines]
        # The parser learnt from finished sentences, so every text gets the same full stop.
        parses = self._parser.pipe(f"{text}." for text in new)
        self._outlines.update(zip(new, map(outline_of, parses), strict=True))


def without_final_punctuation(text: str) -> str:
    return _FINAL_PUNCTUATION.sub("", text, count=1)


def keeps_structure(source: Outline, output: Outline) -> bool:
    """Whether the output has the predicate and subject of its source, and no new loose word."""
    return (
        output.predicate >= source.predicate
        and output.subject >= source.subject
        and output.loose <= source.loose
    )


def outline_of(parse: Any) -> Outline:
    """The outline of a spaCy `Doc`."""
    words = [word for word in parse if not word.is_punct]
    predicates = [word for word in parse if _is_main_predicate(word)]
    return Outline(
        ending=tuple(word.lower_ for word in words[-2:]),
        predicate=bool(predicates),
        subject=any(child.dep_ in _SUBJECTS for word in predicates for child in word.children),
        loose=frozenset(
            (word.lower_, "" if following is None else following.lower_)
            for word, following in itertools.zip_longest(words, words[1:])
            if _dangles(word, following)
        ),
    )


def _is_main_predicate(word: Any) -> bool:
    """Whether it is a verb, or has one, at the root or coordinated with it, and not after "if"."""
    relations = {child.dep_ for child in word.children}
    return (
        all(link.head == link or link.dep_ in _COORDINATE for link in (word, *word.ancestors))
        and (word.pos_ in _VERBS or bool(relations & _AUXILIARIES))
        and not relations & _SUBORDINATORS
    )


def _dangles(word: Any, following: Any) -> bool:
    if following is None:
        return _kind(word) in _CANNOT_END
    return following.i == word.i + 1 and _kind(following) in _CANNOT_FOLLOW.get(_kind(word), ())


def _kind(word: Any) -> str:
    if word.dep_ in ("prt", "svp"):  # "give up" and "hört auf" end well.
        return "particle"
    if word.pos_ == "AUX" and "Fin" in word.morph.get("VerbForm"):
        return "finite"
    # An English article that has lost its noun is tagged as a pronoun.
    if word.pos_ in ("DET", "PRON") and "Art" in word.morph.get("PronType"):
        return "article"
    return word.pos_
