"""With a budget that everything fits, each format comes back byte for byte."""

import codecs
import gzip
import json

import pytest

WORDS = [
    *(
        "the",
        "ferry",
        "really",
        "left",
        "Où",
        "cœur",
        "42",
        "🎉",
        "日本",
        "**",
        *".,!-*_`[]()<>&|#",
    ),
    *("e\u0301te\u0301", "a\u00a0b", "\t", "  ", "\\", "&amp;", "<i>", "</i>", "{\\an8}", "\u2028"),
    *("[a](b)", "![a](b)", "<http://a.b>", "$x$", "[^1]", "{0}", "♪", "\x0c"),
]
MARGINS = ["", "", "", "- ", "> ", "1. ", "    ", "\t", "# ", "```", "---", "| ", ":::", "\u00a0"]
SAVED_AS = [
    ("utf-8", b""),
    ("utf-8", codecs.BOM_UTF8),
    ("utf-16-le", codecs.BOM_UTF16_LE),
    ("utf-16-be", codecs.BOM_UTF16_BE),
    ("cp1252", b""),
]


def words(rng):
    return "".join(rng.choice(WORDS) + rng.choice(["", " ", " "]) for _ in range(rng.randrange(9)))


def document(rng):
    return [rng.choice(MARGINS) + words(rng) if rng.random() < 0.7 else "" for _ in range(40)]


def table(rng):
    records = ({"n": 1.10, "text": words(rng), "more": {"text": 1}} for _ in range(20))
    return [json.dumps(record, ensure_ascii=rng.random() < 0.5) for record in records] + [""]


def cues(rng):
    lines = ["WEBVTT", "", "NOTE a note", ""] * rng.randrange(2)
    for n in range(12):
        mark = rng.choice(",.")
        lines += [str(n + 1)] * rng.randrange(2)
        lines += [f"00:{n:02}:00{mark}000 --> 00:{n:02}:50{mark}000" + rng.choice(["", " line:0"])]
        lines += [words(rng) for _ in range(rng.randrange(4))] + [""] * rng.randrange(3)
    return lines


@pytest.mark.parametrize(
    ("name", "make", "options"),
    [
        ("a.txt", document, "--max-chars 9999"),
        ("a.txt", document, "--rate 1 --as text"),
        ("A.MD", document, "--rate 1"),
        ("a.JSONL", table, "--rate 1"),
        ("a.SRT", cues, "--line-length 200 --lines 9 --extend"),
    ],
)
def test_what_fits_comes_back_byte_for_byte(rewrite, rng, name, make, options):
    for encoding, mark in SAVED_AS * 6:
        ends = rng.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r\r\n"]])
        text = "".join(line + rng.choice(ends) for line in make(rng))
        data = mark + (text.rstrip("\r\n") if rng.random() < 0.5 else text).encode(
            encoding, "ignore"
        )
        named = [] if mark else ["--encoding", encoding]
        assert rewrite(name, data, *options.split(), *named) == data


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.jsonl", "a.srt"])
@pytest.mark.parametrize("data", [b"", codecs.BOM_UTF8, b"\r\n"])
def test_empty_files(rewrite, name, data):
    assert rewrite(name, data, *(() if name == "a.srt" else ("--rate", 0.5))) == data


@pytest.mark.parametrize(("encoding", "mark"), SAVED_AS)
def test_a_changed_file_keeps_its_encoding_and_line_ends(rewrite, encoding, mark):
    def saved(text):
        return mark + f"1\r\n00:00:01,000 --> 00:00:03,000\r\n{text}".encode(encoding)

    before = saved("Où est really passé le cœur du problème\u00a0?")
    after = saved("Où est passé le cœur du problème\u00a0?")
    assert rewrite("a.srt", before, *([] if mark else ["--encoding", encoding])) == after


def test_a_packed_file_is_packed_again(rewrite):
    packed = rewrite("a.md.gz", gzip.compress(b"# Really long\n\nReally long\n"), "--max-chars", 5)
    assert gzip.decompress(packed) == b"# Really long\n\nLong\n"


def test_wording_that_the_encoding_cannot_hold_is_a_miss(rewrite, fake):
    fake.swaps = {"that Polish city": "Łódź"}
    data = "Café in that Polish city\nReally good\n".encode("cp1252")
    after = rewrite("a.txt", data, "--rate", 0.6, "--encoding", "cp1252")
    assert after == data.replace(b"Really good", b"Good")
    assert "line 1: missed: the shorter wording needs 'Ł'" in rewrite.messages[0]
