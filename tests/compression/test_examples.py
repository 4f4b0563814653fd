from pivotcomp.compression.examples import edit_down


def test_targets_are_edited_to_their_rate_or_left_out():
    texts = ["A young man in a red shirt is sitting on a wooden bench.", "Dogs bark.", "..."]
    edited, *left_out = edit_down("en", texts, [0.7] * 3)
    assert len(edited) <= 0.7 * len(texts[0]) and "man" in edited and "is sitting" in edited
    assert left_out == ["", ""]
    assert edit_down("es", ["Un perro corre por la playa."], [0.7]) is None
