"""The figures of Mallinson, Sennrich and Lapata (2018), on the public data."""

import pytest

from pivotcomp.evaluation.edits import edit_row, length_row
from pivotcomp.evaluation.overlap import Recipe
from pivotcomp.evaluation.sets import read_set
from pivotcomp.evaluation.tally import average


def test_the_duc_prefix_gives_table_7(public_sets):
    recipe = Recipe(max_bytes=75)
    scores = average(
        recipe.combine([recipe.match(item.source, text) for text in item.references])
        for item in read_set(public_sets / "duc2004.jsonl").items
    )
    paper = {"RS-R": 15.25, "R2-F1": 5.38, "rouge1-R": 20.42, "rouge2-R": 5.86, "rougeL-R": 18.07}
    assert {name: scores[name] for name in paper} == pytest.approx(paper, abs=0.3)


@pytest.mark.parametrize(("lang", "rate"), [("en", 0.71), ("fr", 0.79), ("de", 0.71)])
def test_the_moss_references_give_table_2s_rates(public_sets, lang, rate):
    items = read_set(public_sets / "moss", lang=lang).items
    scores = average(
        length_row(item.source, text) for item in items for text in item.independent_references
    )
    assert (scores["word-CR"], scores["char-CR"]) == pytest.approx((rate, rate), abs=0.02)


def test_all_five_german_references_give_table_2s_edits(public_sets):
    items = read_set(public_sets / "moss", lang="de").items
    scores = average(edit_row(item.source, text) for item in items for text in item.references)
    paper = {"source-tokens": 18.23, "output-tokens": 12.28, "insertions": 0.05}
    paper |= {"deletions": 6.15, "substitutions": 1.41, "shifts": 0.28}
    assert {name: scores[name] for name in paper} == pytest.approx(paper, abs=0.15)
    assert scores["TER"] == pytest.approx(0.38, abs=0.01)


@pytest.mark.parametrize("lang", ["en", "fr", "de"])
def test_the_release_and_its_json_lines_are_one_set(public_sets, lang):
    release = read_set(public_sets / "moss", lang=lang)
    assert release == read_set(public_sets / f"moss.{lang}.jsonl")
