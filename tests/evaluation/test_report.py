import sys

import pytest

from pivotcomp.evaluation import pretrained
from pivotcomp.evaluation.measures import JUDGED
from pivotcomp.evaluation.overlap import Recipe
from pivotcomp.evaluation.prefix import word_prefixes
from pivotcomp.evaluation.report import evaluate
from pivotcomp.evaluation.sets import Item, read_set
from pivotcomp.evaluation.tables import format_report


def report_on(items, outputs, judges=()):
    return evaluate(items, outputs, recipe=Recipe(), judges=judges)


@pytest.mark.parametrize("rate", [0.1, 0.45, 0.7, 1])
def test_a_prefix_system_is_its_own_baseline(examples, rate):
    items = read_set(examples / "set.jsonl").items
    report = report_on(items, word_prefixes([item.source for item in items], rate))
    assert report["prefix"].items() <= report.items()


def test_a_domain_scores_as_it_would_alone(examples):
    chosen = read_set(examples / "set.jsonl")
    outputs = chosen.read_outputs(examples / "careful.txt")
    domain = report_on(chosen.items, outputs)["domains"]["speech"]
    alone = report_on(chosen.items[4:], outputs[4:])
    assert all(domain[name] == alone[name] for name in domain if name != "prefix")


def test_human_agreement_holds_each_writer_out():
    report = report_on([Item("a b c d", ("a b", "a b", "c d"))], ["c d"])
    assert report["RS-R"] == 100
    assert report["human"]["RS-R"] == report["jackknife"]["RS-R"] == pytest.approx(200 / 3)


def test_the_repeated_moss_reference_does_not_agree_with_itself():
    item = Item("a b c d", ("a", "b", "c", "a", "d"), id="moss-en-news-000")
    assert report_on([item], ["a"])["human"]["RS-R"] == 0


def test_one_reference_gives_a_rate_but_no_agreement():
    report = report_on([Item("a b c d", ("a b",))], ["a"])
    assert (report["human"]["word-CR"], report["human"]["RS-R"]) == (0.5, None)


def test_the_report_says_what_it_left_out():
    items = [Item("dobrý den " * 101, lang="cs"), Item("dobrý den", lang="cs")]
    report = report_on(items, ["den", "den"], judges=("whole", "entailed"))
    assert (report["whole"], report["RS-R"], report["TER"]) == (None, None, 0.5)
    text = format_report(report)
    assert "D2-R (not asked for)" in text
    assert "whole (there is no parser for 'cs'" in text
    assert "entailed (there is no inference model for 'cs')" in text
    assert "overlap (2 of 2 sentences have no reference)" in text
    assert "TER (1 of 2 sentences have over 200 tokens)" in text


def test_without_the_extra_the_report_says_how_to_get_it(monkeypatch):
    for library in ("spacy", "torch"):
        monkeypatch.setitem(sys.modules, library, None)
    pretrained.load_parser.cache_clear()
    pretrained.load_model.cache_clear()
    text = format_report(report_on([Item("It rains now.")], ["It rains."], JUDGED))
    assert 'D2-R, whole (spacy is not installed: run pip install ".[judges]"' in text
    assert "entailed (torch is not installed" in text
