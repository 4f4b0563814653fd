import random

import pytest

from pivotcomp.syntax.words import split_words


@pytest.mark.parametrize(
    ("lang", "marked"),
    [
        ("en", "Dr.| Vale| didn't| pay| €1,208.50| (|5%|)| at| 21:45|."),
        ("en", "Unit| 7731-B|,| the| U.S.| one|,| is| at| -4°|..."),
        ("en", "See| https://example.org/a?b=1|,| {user name}| or| %1$s|:| a.b@example.org|."),
        ("en", "it| could n't| stop| clinton 's| ``| plan| ''| ."),
        ("fr", "L’|homme| qu'|on| voit| aujourd'hui| paie-t-il| 1 000| €| ?"),
        ("de", "Am| 3.| Mai| kam| z.| B.| „|Ein-| und| Ausfuhr|“|."),
        ("xx", "Łódź| 👩‍👩‍👧| cafe\u0301|!?"),
    ],
)
def test_what_belongs_together_stays_together(lang, marked):
    words = split_words(marked.replace("|", ""), lang)
    assert [word.text for word in words] == [word.strip() for word in marked.split("|")]


def test_words_cover_all_but_the_blanks():
    chooser = random.Random(0)
    for _ in range(300):
        text = "".join(chooser.choices("al1 .,'’-%{}<>@:/$\u0301\xa0🎉", k=20))
        words = split_words(text, "fr")
        assert all(text[word.start : word.end] == word.text for word in words)
        assert "".join("".join(word.text for word in words).split()) == "".join(text.split())
