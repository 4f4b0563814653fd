import json

import pytest


def test_only_the_text_changes(rewrite):
    before = (
        '{ "n":1.10, "more": {"text": "just x"}, "text" :\t"Just caf\\u00e9" ,"max_chars":4 }\r\n'
        '\n{"text": "Just café", "id": "\\"text\\": 1"}'
    )
    after = before.replace("Just caf", "Caf")
    assert rewrite("a.jsonl", before, "--max-chars", 5) == after


def test_records_have_their_own_budget_language_and_terms(rewrite, fake):
    records = [
        {"text": "one two three", "lang": "fr-CA", "max_words": 2, "keep": "two"},
        {"Text": "one two three", "maxChars": "9", "rate": None, "lang": ""},
        {"text": "one two three", "lang": "FR", "rate": 0.5, "keep": ["one", "two"]},
        {"text": "one two three", "max_chars": 99.0, "lang": "de"},
        {"text": "one two three"},
    ]
    rewrite("a.jsonl", "\n".join(map(json.dumps, records)), "--max-bytes", 11)
    assert fake.langs == ["fr", "en"]
    assert [(p.limits, p.unit, p.keep) for p in fake.passages] == [
        ((2,), "words", ("two",)),
        ((6,), "chars", ("one", "two")),
        ((9,), "chars", ()),
        ((11,), "bytes", ()),
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Just <b>very big</b> <a href='x'>really</a>", "<b>Big</b> <a href='x'>really</a>"),
        (" It is really\n\nvery late ", " It is\n\nlate "),
        (
            "Just {n, plural, one {just #} other {very #}} left",
            "{n, plural, one {just #} other {very #}} left",
        ),
    ],
)
def test_markup_survives_and_counts(rewrite, before, after):
    line = json.dumps({"id": 3, "text": before, "max_chars": len(after)})
    record = json.loads(rewrite("a.jsonl", line, "--rate", 1, "--json"))
    assert (record["id"], record["text"], record["length"]) == (3, after, len(after))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a",}', "expected one JSON object a line"),
        ('["text"]', "expected one JSON object a line"),
        ("[" * 9999, "too large or too deep"),
        ('{"source": "a"}', '"text" must hold a string'),
        ('{"text": "\\ud800"}', "surrogate"),
        ('{"text": "a", "max_chars": "many"}', "max_chars must be a whole number"),
        ('{"text": "a", "rate": 75}', "at most 1"),
        ('{"text": "a", "rate": 0.5, "max_words": 3}', "give one budget"),
        ('{"text": "a", "keep": [1]}', '"keep" must hold'),
        ('{"text": "a", "lang": "French"}', "unknown language"),
    ],
    ids=range(10),
)
def test_a_bad_record_is_named(refusal, line, cause):
    message = refusal("compress", "a.jsonl", '{"text": "Just fine"}\n' + line, "--rate", 0.5)
    assert "a.jsonl, line 2: " in message and cause in message
