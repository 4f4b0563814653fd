"""The prices of cuts, under the parsers that ship."""

import pytest

from pivotcomp.compression.edit import cuts
from pivotcomp.compression.edit.cuts import deletions
from pivotcomp.compression.edit.damage import BROKEN


def price(marked, text, lang):
    sentence, words = marked(text, lang)
    return next((cut.damage for cut in deletions(sentence) if cut.dropped == words), BROKEN)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "The council, [which met on Monday], closed the bridge."),
        ("en", "The train was [really] late."),
        ("en", "We bought bread [and some cheese]."),
        ("en", '"The bridge is safe," [the mayor said].'),
        ("en", "[I think] we should go home."),
        ("en", "It is, [you know], a long way."),
        ("en", "They closed a bridge [that was] built in 1900."),
        ("fr", "Le conseil a voté le budget [la semaine dernière]."),
        ("fr", "Le maire, [qui habite ici], a démissionné."),
        ("de", "Der Rat hat die Brücke [am Montag] geschlossen."),
        ("de", "Wir kaufen Brot [und frischen Käse]."),
    ],
)
def test_what_a_sentence_can_spare_is_cheap(marked, lang, text):
    assert price(marked, text, lang) < 2.5


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "[The council] closed the bridge."),
        ("en", "The council closed [the bridge]."),
        ("en", "We will sail [if the weather holds]."),
        ("en", "The plan [almost] worked."),
        ("en", "It was the worst result [since 1965]."),
        ("en", "The river is wider [than the road]."),
        ("en", "They argued [not only at home], but at work."),
        ("en", "He drove [all] the way home."),
        ("en", "They met in [New] York."),
        ("en", "There is a gap between rich [and poor]."),
        ("fr", "Elle rappelle aux médecins [que la douleur est réelle]."),
        ("fr", "Nous aidons [tout] le monde."),
        ("fr", "Nous avons besoin [de plus de temps] pour examiner les propositions."),
        ("fr", "C'est le [plus grand] félin du monde."),
        ("de", "[Letzten Monat] hat das MIT eine Studie veröffentlicht, die zeigt,"),
        ("de", "Er kam nur deshalb, [weil es regnete]."),
        ("de", "Wir fahren, [wenn das Wetter hält]."),
    ],
)
def test_what_would_break_it_or_change_its_claim_is_dear(marked, lang, text):
    assert price(marked, text, lang) > 4


def test_a_proposal_that_drops_nothing_is_passed_over(parsed, monkeypatch):
    sentence = parsed("The old ferry sails at dawn.")
    expected = cuts.deletions(sentence)
    monkeypatch.setattr(cuts, "_names_alone", lambda _: [(cuts.Cut(frozenset(), 0.8), [1])])
    assert cuts.deletions(sentence) == expected
