import pytest

from pivotcomp.compression.passages import by_sentence


@pytest.mark.parametrize(
    ("lang", "marked"),
    [
        ("en", "Dr. Vale locked the lab at 6 p.m. on Friday.| Nobody came.| The alarm 🎉 rang."),
        ("en", "Yahoo! is at https://example.org/a.B?c.| J. K. Lee said so."),
        ("en", "it rained.| we left."),
        ("en", "gov. lee of calif. spoke on friday ."),
        ("fr", "M. Dupont est là.| Mme Roy aussi."),
        ("fr", "Il date de 70 av. J-C. et tient encore.| Venez."),
        ("de", "Es gilt ab dem 131. Tag des 18. Jahres.| Er kam 1990.| Dann ging er."),
        ("zh", "下雨了。|我们走了。"),
    ],
)
def test_sentences_part_only_where_they_end(lang, marked):
    text = marked.replace("|", "")
    found = by_sentence([text], lang)
    assert [stretch.pieces for stretch in found] == [[s.strip()] for s in marked.split("|")]
    assert "".join(stretch.blank + stretch.pieces[0] for stretch in found) == text


def test_a_sentence_may_span_parts():
    assert by_sentence(["It rained.  If it stops,", " ", "we sail. Come", "now.", "Go."], "en") == [
        (["It rained."], [0], ""),
        (["If it stops,", "we sail."], [0, 2], " "),
        (["Come", "now."], [2, 3], " "),
        (["Go."], [4], ""),
    ]
