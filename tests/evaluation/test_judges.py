"""The judges with their real models, which the `judges` extra downloads on first use."""

import json

import pytest

from pivotcomp.evaluation.endings import EndingModel
from pivotcomp.evaluation.entailment import EntailmentJudge
from pivotcomp.evaluation.pretrained import Unavailable
from pivotcomp.evaluation.triples import TripleRecall
from pivotcomp.evaluation.whole import WholeJudge

pytestmark = pytest.mark.judges

SOURCE = "The council, which met late on Monday, voted to close the old bridge until the spring."


def load(judge, lang="en"):
    try:
        return judge(lang)
    except Unavailable as reason:
        pytest.skip(str(reason))


@pytest.mark.parametrize(
    ("output", "whole"),
    [
        ("The council voted to close the old bridge", True),
        ("The council voted to close the", False),
        ("The council voted to close the old", False),
        ("The council voted to close the until the spring", False),
        ("The old bridge until the spring", False),
        ("Voted to close the old bridge", False),
        ("", False),
    ],
)
def test_whole_whatever_the_final_punctuation(output, whole):
    outputs = [output + mark for mark in ("", ".", " .", "!", ",", "…", '."', " -")]
    assert load(WholeJudge)([SOURCE] * len(outputs), outputs) == [whole] * len(outputs)


@pytest.mark.parametrize(
    ("lang", "source", "good", "stump"),
    [
        (
            "en",
            "A short history of the old harbour and its people",
            "A short history of the old harbour",
            "A short history of",
        ),
        (
            "fr",
            "Le conseil a décidé lundi de fermer le vieux pont jusqu'au printemps.",
            "Le pont sera fermé jusqu'à lundi.",
            "Le conseil a décidé lundi de fermer le vieux.",
        ),
        (
            "de",
            "Der Rat hat am Montag beschlossen, die alte Brücke bis zum Frühling zu sperren.",
            "Der Rat hat beschlossen, die Brücke zu sperren.",
            "Der Rat hat am Montag beschlossen, die alte Brücke.",
        ),
    ],
    ids=["heading", "fr", "de"],
)
def test_whole_on_headings_and_in_other_languages(lang, source, good, stump):
    assert load(WholeJudge, lang)([source] * 3, [source, good, stump]) == [True, True, False]


def test_padding_does_not_change_the_chance_of_ending():
    model = load(EndingModel)
    assert model(["It rains", SOURCE])[0] == pytest.approx(model(["It rains"])[0], rel=1e-3)


def test_triples_see_who_did_what():
    recall = load(TripleRecall)
    texts = ["The dog bit the man.", "the dog bit the man", "The man bit the dog."]
    recall.parse(texts)
    # Of five triples, the swap keeps the root and the two articles.
    assert [recall(text, texts[0]) for text in texts] == [100, 100, 60]


def test_entailed_rejects_planted_changes(examples):
    lines = (examples / "planted.jsonl").read_text(encoding="utf-8").splitlines()
    records = [json.loads(line) for line in lines[:5]]
    judge = load(EntailmentJudge)

    def passed(*fields):
        pairs = [(record["source"], record[field]) for record in records for field in fields]
        return sum(judge(*zip(*pairs, strict=True))) / len(pairs)

    assert passed("negation", "number", "opposite") <= 0.2
    assert passed("faithful") >= 0.8


def test_entailed_on_odd_outputs():
    outputs = [SOURCE, "", "...", "The council </s> sold the zoo.", "The council voted."]
    assert load(EntailmentJudge)([SOURCE] * 5, outputs) == [True, False, False, False, True]
