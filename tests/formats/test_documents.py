import json

import pytest
from markdown_it import MarkdownIt

from pivotcomp.formats.jobs import MAX_PASSAGE_CHARS

UNTOUCHED = """\
---
title: a really long title

note: really just data
---
# A really long heading

A really long heading
---------------------

```
really just code

that really goes on
```

    really just code

| really a | table |
|---|---|
| really just | cells |

<div>really just HTML</div>

[label]: https://example.org/really "really just a title"

$$
really just maths
$$

::: really a container
"""


def test_only_paragraphs_are_sent(rewrite, fake):
    after = rewrite("a.md", UNTOUCHED + "Really just prose.\n:::\n", "--max-chars", 6)
    assert after == UNTOUCHED + "Prose.\n:::\n"
    assert [passage.parts for passage in fake.passages] == [("Really just prose.",)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "## Setup\n\n- Really install it.\n- Then simply run it.",
            "## Setup\n\n- Install it.\n- Then run it.",
        ),
        ("1. [x] Just do it\n   very well\n   today.\n", "1. [x] Do it\n   today.\n"),
        ("> It is really\r\n> very late now.\r\n", "> It is\r\n> late now.\r\n"),
        ("It is *really* **very good**.", "It is **good**."),
        ("Just run `a very . b` or ``x`y``.", "Run `a very . b` or ``x`y``."),
        ('Just see the [very end](a_b "just t") now.', 'See the [very end](a_b "just t") now.'),
        ("Just see [very\nend][ref] and [really].", "See [very\nend][ref] and [really]."),
        (
            "Just see ![a very big](a.png) <https://a.b/c>.",
            "See ![a very big](a.png) <https://a.b/c>.",
        ),
        ("It is very  \nlate &amp; 2 \\* 3.[^1]", "It is  \nlate &amp; 2 \\* 3.[^1]"),
        ("[^1]: Just one.\n[^2]: Just two.", "[^1]: One.\n[^2]: Two."),
        ("> [!NOTE]\n> Just $a * very$ {{ very }}.", "> [!NOTE]\n> $a * very$ {{ very }}."),
        ("Just press <kbd>very</kbd> un*til* {0}.", "Press <kbd>very</kbd> un*til* {0}."),
        ("Just cafe\u0301\u00a0noir.", "Cafe\u0301\u00a0noir."),
        ("It is\nabout - say - two.", "It is - say - two."),
        ("just # of them", "just # of them"),
    ],
)
def test_markdown_keeps_its_markup(rewrite, before, after):
    assert squeezed(rewrite, "a.md", before) == after


def squeezed(rewrite, name, text, *options):
    """With every filler dropped."""
    for _ in range(4):
        text = rewrite(name, text, "--rate", 0.99, *options)
    return text


def test_a_paraphrase_takes_the_markup_of_what_it_replaces(rewrite, fake):
    fake.swaps = {"as soon as possible": "A*S*A*P"}
    assert (
        rewrite("a.md", "Reply **as soon as possible**.", "--rate", 0.7)
        == "Reply **A\\*S\\*A\\*P**."
    )


@pytest.mark.parametrize("lost", ["{0}", "the notes"])
def test_wording_that_loses_code_or_a_link_is_a_miss(rewrite, fake, lost):
    fake.swaps, text = {lost: ""}, "Read [the notes](a.md) on `x` today."
    assert rewrite("a.md", text, "--rate", 0.97) == text
    assert "line 1: missed: the shorter wording would break its markup" in rewrite.messages[0]


def test_the_budget_is_on_what_the_reader_sees(rewrite):
    text = "Just run `make all the things`, as\n[the **notes**](https://example.org/notes) say."
    record = json.loads(rewrite("a.md", text, "--max-chars", 42, "--json"))
    assert record["text"] == "Run make all the things, as the notes say."
    assert (record["status"], record["length"], record["budget"]) == ("shortened", 42, 42)


def test_any_deletion_leaves_the_structure_that_a_parser_finds(rewrite, fake, rng):
    fake.random = rng
    spans = "one|two three|four,|*five six*|**seven**|`a b`|[eight nine](u)|1.|-|\\*|&lt;|#|_x_"
    margins = [
        ("", ""),
        ("- ", "  "),
        ("> ", "> "),
        ("1. ", "   "),
        ("> - ", ">   "),
        ("-\t", "\t"),
    ]

    def paragraph():
        first, later = rng.choice(margins)
        rows = (
            "so " + " ".join(rng.choices(spans.split("|"), k=4)) for _ in range(rng.randint(1, 3))
        )
        return first + f"\n{later}".join(rows) + "\n\n***\n\n"

    def structure(text):
        blocks = MarkdownIt().parse(text)
        inline = [child for block in blocks for child in block.children or ()]
        fixed = [(t.content, t.attrs) for t in inline if t.type in ("code_inline", "link_open")]
        return [block.type for block in blocks], fixed

    before = "".join(paragraph() for _ in range(150))
    after = rewrite("a.md", before, "--rate", 0.7)
    assert structure(after) == structure(before)
    assert int(rewrite.messages[-1].split()[1]) > 100


def test_long_lists_and_fences_are_read_as_a_whole_parse_would(rewrite):
    text = "- just one\n" * 1100 + "\n```\n" + "just code\n\n" * 1100 + "```\n\njust two\n"
    assert rewrite("a.md", text, "--max-chars", 3) == text.replace("just one", "one").replace(
        "just two", "two"
    )


PLAIN = """\
A really short heading

Really another
==============
name     really a     table
a | really | b

    really just(code)

```
really just code.
```
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PLAIN + "Really prose.", PLAIN + "Prose."),
        ("\tIt is really\nvery late.  Just go.\n", "\tIt is\nlate. go.\n"),
        (
            "Just these:\n • just one\n   very soon\n2) just two\n",
            "These:\n • one\n   soon\n2) two\n",
        ),
        ("> Just run `a very b`\n> and [very](u).\n", "> Run `a very b`\n> and [very](u).\n"),
    ],
)
def test_plain_text_keeps_its_layout(rewrite, before, after):
    assert squeezed(rewrite, "a.txt", before, "--as", "TEXT") == after


def test_a_paragraph_is_one_passage_whether_wrapped_or_on_a_line(rewrite, fake):
    long = "It goes on" + " and on" * 20 + "."
    text = f"Dr. Vale locked\nthe lab. Nobody\ncame back.\n\n{long}\n{long}\n"
    rewrite("a.txt", text, "--as", "text", "--max-words", 5)
    parts = ["Dr. Vale locked the lab. Nobody came back.", long, long]
    assert [(p.parts, p.limits, p.unit) for p in fake.passages] == [
        ((x,), (5,), "words") for x in parts
    ]


@pytest.mark.parametrize("form", ["lines", "text", "markdown"])
def test_an_overlong_paragraph_is_missed_and_never_cut(rewrite, fake, form):
    text = "very " * (MAX_PASSAGE_CHARS // 5) + "long one."
    assert rewrite("a", text, "--as", form, "--rate", 0.5) == text and not fake.passages
    assert "line 1: missed: longer than 50,000 characters" in rewrite.messages[0]


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_paragraph_with_no_end_is_refused(refusal, form):
    line = refusal(
        "compress", "a", "\n" + ("word " * 200 + "\n") * 1100, "--as", form, "--rate", 0.5
    )
    assert "a, line 2:" in line and "over 1,000,000 characters" in line
