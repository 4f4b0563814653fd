import pytest

from pivotcomp.compression.edit.cuts import Cut, deletions
from pivotcomp.compression.edit.mending import Mender


@pytest.mark.parametrize(
    ("lang", "source", "expected"),
    [
        ("en", "[Yesterday,] the shop closed.", "The shop closed."),
        ("en", "[Today] iPhones are everywhere.", "iPhones are everywhere."),
        ("en", "She ate a [big] apple.", "She ate an apple."),
        ("en", "It was an [early] university.", "It was a university."),
        ("en", "We waited a [whole] hour.", "We waited an hour."),
        ("en", "SHE ATE A [BIG] APPLE", "SHE ATE AN APPLE"),
        ("en", "The mayor, [who lives here], resigned.", "The mayor resigned."),
        ("en", "We do not, [at least for now], agree.", "We do not agree."),
        ("en", "It rained and, [in the evening], it snowed.", "It rained and it snowed."),
        ("en", "If it rains [hard], we stay.", "If it rains, we stay."),
        ("en", "The bridge ([built in 1900]) is closed.", "The bridge is closed."),
        ("en", 'He said: "[Today] we leave."', 'He said: "We leave."'),
        ("en", "They moved to the U.S. [in May].", "They moved to the U.S."),
        ("en", "we met at noon [on friday] .", "we met at noon ."),
        ("fr", "Il parle de [nombreux] amis.", "Il parle d'amis."),
        ("fr", "C’est le [nouvel] avion.", "C’est l’avion."),
        ("fr", "Il voit l'[ancien] maire.", "Il voit le maire.|Il voit la maire."),
        ("fr", "Il parle de l'[ancien] maire.", "Il parle du maire.|Il parle de la maire."),
        ("fr", "Vient-il [ce soir] ?", "Vient-il ?"),
        ("fr", "Il voit le [grand] héros.", ""),
        ("de", "Er weiß, dass sie [heute] kommt.", "Er weiß, dass sie kommt."),
        ("fi", "Hän tuli [eilen] kotiin.", "Hän tuli kotiin."),
    ],
)
def test_what_a_cut_leaves_is_mended(marked, lang, source, expected):
    sentence, words = marked(source, lang)
    assert "|".join(text for (text,) in Mender(sentence).write([Cut(words, 0)])) == expected


def test_a_german_subject_takes_the_place_before_the_verb(marked):
    sentence, words = marked("[Am Montag] hat der Rat die Brücke geschlossen.", "de")
    (cut,) = (cut for cut in deletions(sentence) if cut.dropped == words)
    assert Mender(sentence).write([cut]) == [("Der Rat hat die Brücke geschlossen.",)]


def test_words_stay_in_their_pieces_and_none_is_emptied(parsed):
    sentence = parsed("If the weather holds until morning, | we can sail.")
    write = Mender(sentence).write
    assert write([Cut(frozenset({4, 5}), 0)]) == [("If the weather holds,", "we can sail.")]
    assert write([Cut(frozenset(range(6)), 0)]) == []
