import pytest

from pivotcomp.compression import guards
from pivotcomp.compression.edit.sentence import Sentence

SOURCE = 'Mr Baker did not pay €1,208.50 for the "old" van (a Ford) at {place} in Bath.'


@pytest.mark.parametrize(
    ("text", "objection"),
    [
        ("Mr Baker did not pay €1,208.50 at {place}.", None),
        ("Mr Baker did not buy the van at {place}.", None),
        ("Mr Baker did pay €1,208.50 at {place}.", "alters_negation"),
        ("Mr Baker paid €1,208.50 at {place}.", "alters_negation"),
        ("Mr Baker did not pay for no van at {place}.", "alters_negation"),
        ("Mr Baker did not pay €1,208.50.", "drops_protected_span"),
        ("Mr Baker did not pay €1,208.50 at {Place}.", "drops_protected_span"),
        ("Mr Baker did not pay at {place} in the.", "is_stump"),
        ("Mr Baker did not pay at {place}", "is_stump"),
        ("Mr Baker did not pay €1,208 at {place}.", "invents_name_or_number"),
        ("Mr Barker did not pay at {place}.", "invents_name_or_number"),
        ("Mr Baker did not pay at {place} in bath.", "invents_name_or_number"),
        ('Mr Baker did not pay for the "old van at {place}.', "unbalances"),
        ("Mr Baker did not pay for the van (a Ford at {place}.", "unbalances"),
        ("Mr Baker did not pay for the van van at {place}.", "repeats"),
    ],
)
def test_each_guard_objects_to_its_own_fault(text, objection):
    source = Sentence([SOURCE], "en")
    assert guards.objection(source, guards.compare(source, text)) == objection


@pytest.mark.parametrize(
    ("lang", "source", "text", "passes"),
    [
        ("fr", "Il ne vient pas ce soir.", "Il ne vient ce soir.", False),
        ("de", "Wir haben heute keine Zeit.", "Wir haben heute Zeit.", False),
        ("en", "We don't know it yet.", "We know it.", False),
        ("en", "Plans for the new bridge", "Plans for the bridge", True),
        ("en", "It is very very good indeed.", "It is very very good.", True),
        ("fi", "Hän maksoi eilen 12 euroa.", "Hän maksoi 12 euroa.", True),
        ("fi", "Hän maksoi eilen 12 euroa.", "Hän maksoi 21 euroa.", False),
    ],
)
def test_a_candidate_is_held_to_its_source_in_any_language(lang, source, text, passes):
    sentence = Sentence([source], lang)
    assert (guards.objection(sentence, guards.compare(sentence, text)) is None) == passes
