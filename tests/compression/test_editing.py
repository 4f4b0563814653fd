"""`auto` and `edit` from end to end. The pack that ships stands in for the translators."""

import re

import pytest

from pivotcomp import Budget, Compressor
from pivotcomp.compression.passages import Passage

PACK = "captions-en-fr"
COUNCIL = "The council, which met late on Monday, voted to close the old bridge until the spring."
RAIN = "Heavy overnight rain has delayed most of the morning trains into the capital."
LINKS = (
    "Please make sure that {user_name} reads https://example.org/Faq?id=3 before writing to "
    "help@example.org."
)
NEGATED = "The committee does not, at least for now, recommend the new treatment."


@pytest.fixture(scope="module")
def compressor():
    return Compressor(model=PACK)


def one(compressor, text, **budget):
    (result,) = compressor.compress([text], Budget(**budget) if budget else None)
    return result


@pytest.mark.parametrize("method", ["auto", "edit"])
def test_a_limit_leaves_a_whole_sentence(method):
    result = one(Compressor(model=PACK, method=method), COUNCIL, max_chars=45)
    assert result.text == "The council voted to close the old bridge."
    assert (result.status, result.length, len(result.pivots)) == ("shortened", 42, 1)


def test_the_limit_holds_in_the_users_unit(compressor):
    by_words, by_chars = one(compressor, RAIN, max_words=7), one(compressor, RAIN, max_chars=40)
    assert by_words.length == len(by_words.text.split()) <= 7
    assert by_chars.length == len(by_chars.text) <= 40
    assert all(re.search("ain has delayed .*trains", r.text) for r in (by_words, by_chars))


@pytest.mark.parametrize(
    ("text", "status"),
    [("Seldom", "missed"), ("Danke.", "missed"), ("It rains.", "missed"), ("4096", "skipped")],
)
def test_what_cannot_shrink_comes_back_flagged(compressor, text, status):
    result = one(compressor, text, rate=0.7)
    assert (result.text, result.status) == (text, status)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("The shop opens at nine.", "The shop opens"),
        ("The repair of unit 7731-B cost exactly €1,208.50 and ended at 21:45.", "The repair"),
        ("We finally reached Łódź 🎉 and the concert starts tomorrow evening.", "We "),
        ("Yesterday Mr Baker drove all the way from Bath to Reading.", "Mr Baker drove"),
        ("This light cotton jacket has two deep pockets and a hood that folds away.", "This "),
    ],
)
@pytest.mark.parametrize("rate", [0.75, 0.3])
def test_words_come_verbatim_from_the_source(compressor, text, start, rate):
    result = one(compressor, text, rate=rate)
    assert set(result.text.rstrip(".").split()) <= set(text.rstrip(".").split())
    assert (result.status == "shortened") == (0 < len(result.text) <= rate * len(text))
    assert rate < 0.5 or result.text.startswith(start)


def test_protected_spans_survive_or_the_line_is_missed(compressor):
    roomy, tight = one(compressor, LINKS, rate=0.9), one(compressor, LINKS, rate=0.5)
    assert (roomy.status, tight.status) == ("shortened", "missed")
    for span in "{user_name}", "https://example.org/Faq?id=3", "help@example.org":
        assert span in roomy.text and span in tight.text


def test_a_term_to_keep_survives_in_any_case():
    result = one(Compressor(model=PACK, keep="MONDAY"), COUNCIL, rate=0.8)
    assert result.status == "shortened" and "Monday" in result.text


def test_capitals_are_shortened_as_their_plain_form_is(compressor):
    text = "All passengers are kindly asked to leave the platform now"
    plain, shouted = (one(compressor, form, rate=0.75) for form in (text, text.upper()))
    assert plain.status == "shortened" and shouted.text == plain.text.upper()


def test_a_negation_survives(compressor):
    expected = "The committee does not recommend the new treatment."
    assert one(compressor, NEGATED, rate=0.75).text == expected
    assert re.search("does not.* recommend", one(compressor, NEGATED, rate=0.6).text)


def test_batch_size_and_neighbours_change_nothing(compressor):
    text, budget = "The ticket costs £12.40 at the door.", Budget(rate=0.75)
    (alone,) = Compressor(model=PACK, batch_size=1).compress([text], budget)
    _, beside = compressor.compress([f"{COUNCIL[:-1]}, and {RAIN.lower()}", text], budget)
    assert alone.text == beside.text == "The ticket costs £12.40."
    assert alone.score == pytest.approx(beside.score, abs=1e-4)


def test_alternatives_are_distinct_fit_and_start_with_the_winner():
    result = one(Compressor(model=PACK, nbest=5), COUNCIL, rate=0.8)
    texts, scores = zip(*((a.text, a.score) for a in result.alternatives), strict=True)
    assert len(set(texts)) == 5 and texts[0] == result.text
    assert max(map(len, texts)) <= result.budget and list(scores) == sorted(scores, reverse=True)


def test_a_line_keeps_all_its_sentences(compressor):
    text = "The guard locked the lab at 6 p.m. on Friday. Nobody came back. It rained on Sunday."
    result = one(compressor, text, rate=0.85)
    assert result.status == "shortened"
    assert re.fullmatch(r"The guard locked .*\. Nobody came back\. It rained.*\.", result.text)


def test_a_part_that_fits_does_not_pay_for_its_neighbour(compressor):
    parts = ["The council, which met late on Monday, voted", "to close the very old bridge."]
    ((first, second),) = compressor.compress_passages([Passage(parts=parts, limits=[20, 40])])
    assert (first.text, second.text, second.status) == ("The council voted", parts[1], "fits")


def test_paraphrases_and_deletions_are_searched_together(tmp_path):
    (tmp_path / "pairs.tsv").write_text("city council\tCC\n")
    text = "The city council, which met late on Monday, voted to close the bridge."
    result = one(Compressor(model=PACK, paraphrases=tmp_path / "pairs.tsv"), text, max_chars=35)
    assert result.text == "The CC voted to close the bridge."


def test_no_delete_only_substitutes_and_needs_no_budget():
    compressor = Compressor(model=PACK, no_delete=True)
    result = one(compressor, "A very young man is attempting to climb an enormous rock.")
    assert result.text == "A very young man is trying to climb a huge rock."
    assert (result.status, result.budget) == ("shortened", None)
    assert one(compressor, "A very young man sits.", rate=0.8).status == "missed"


def test_it_works_with_no_syntax_model():
    text = "A man in a red jacket, smiling broadly, is riding a bicycle down a busy street."
    result = one(Compressor(model=PACK, syntax="none"), text, rate=0.8)
    assert result.status == "shortened" and re.match("A man .*is riding", result.text)
