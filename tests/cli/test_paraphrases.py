import csv
import io
import json
import random
import types
import zipfile

import pytest
import scipy.stats

from pivotcomp.tightening.paraphraser import Paraphraser
from pivotcomp.tightening.table import load_table, save_table

# Each meaning's English words and French words, for the places of a four-word sentence.
PLACES = [
    [("we", "nous"), ("they", "ils"), ("you", "vous")],
    [("purchase buy", "achetons acquérons"), ("like", "aimons"), ("paint", "peignons")],
    [("enormous vast", "énormes immenses géantes"), ("red", "rouges"), ("northern south", "loin")],
    [
        ("automobiles cars", "voitures autos bagnoles caisses"),
        ("houses", "maisons"),
        ("boats", "barques"),
    ],
]


@pytest.fixture(scope="module")
def rows():
    rng, found = random.Random(0), []
    for _ in range(500):
        meanings = [rng.choice(place) for place in PLACES]
        en, fr = ([rng.choice(words[side].split()) for words in meanings] for side in (0, 1))
        found.append((" ".join(en), " ".join(fr)))
    return found


@pytest.fixture
def build(command, rows, tmp_path):
    bitext = tmp_path / "bitext.tsv"
    bitext.write_text("\n\nonly one side\t\n" + "".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")

    def run(*options):
        status, _, errors = command("paraphrases", bitext, *options, "-o", tmp_path / "table")
        return load_table(tmp_path / "table") if status == 0 else (status, errors[-1])

    return run


def test_a_built_table_is_looked_up_and_used(build, command, tmp_path):
    table = build()
    best = table.paraphrases("automobiles")[0]
    assert best.phrase == "cars"
    assert best.monolingual > 0.9
    assert best.bilingual == pytest.approx(0.5, abs=0.15)

    tables = ["--paraphrases", "none", "--paraphrases", tmp_path / "table"]
    _, output, _ = command("paraphrases", "--look-up", "Automobiles", *tables)
    scores = f"{best.monolingual:.2f}\t{best.bilingual:.3f}"
    assert output.splitlines()[1] == f"Automobiles\tcars\t{scores}\tyes"

    paraphraser = Paraphraser("en", ["none", tmp_path / "table"])
    text = "They like northern automobiles"
    assert "south" in [arc.text for arc, _ in paraphraser.unguarded(text)]
    assert {arc.text for arc in paraphraser.substitutions(text)} == {"cars", "northern cars"}

    save_table(table, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "table").read_bytes()


def test_the_other_side_is_detected(build):
    assert build("--lang", "fr").paraphrases("voitures")[0].phrase in (
        "autos",
        "bagnoles",
        "caisses",
    )
    status, error = build("--lang", "de")
    assert status == 2
    assert "look like en and fr" in error


def test_two_pivot_languages_with_the_users_alignments(build, tmp_path):
    german = tmp_path / "german.tsv"
    pairs = "we like red boats\twir mögen rote Boote\nwe like red ships\twir mögen rote Schiffe\n"
    links = [tmp_path / "fr.links", tmp_path / "de.links"]
    german.write_text(pairs * 20, "utf-8")
    links[0].write_text("\n" * 3 + "0-0 1-1 2-2 3-3\n" * 500)
    links[1].write_text("0-0 1-1 3-2\n" * 40)  # No aligner would give both nouns to `rote`.
    table = build(german, "--column", 1, "--alignments", links[0], "--alignments", links[1])
    assert table.about["sentence_pairs"] == {"de": 40, "fr": 500}
    assert "boats" in [entry.phrase for entry in table.paraphrases("ships")]
    assert [entry.phrase for entry in table.paraphrases("automobiles")] == ["cars"]
    assert table.about["bitext"] == ["bitext.tsv", "german.tsv"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("\n\n\n0-0 1-9\n", "line 4: 1-9 is outside a pair of 4 and 4 words"),
        ("\n\n\n0:0\n", "line 4: expected links such as 0-1"),
        ("\n\n\n0-0\n", "line 5: the file ends"),
        ("0-0\n" * 504, "line 504:"),
    ],
)
def test_bad_alignments(build, tmp_path, lines, message):
    (tmp_path / "links").write_text(lines)
    status, error = build("--alignments", tmp_path / "links")
    assert status == 1
    assert message in error
    assert not (tmp_path / "table").exists()


def test_monolingual_text_changes_the_cosine_and_not_the_probability(build, tmp_path):
    (tmp_path / "more.txt").write_text("sleeping cars rattle\n" * 300)
    plain, more = build(), build("--monolingual", tmp_path / "more.txt")
    old, new = ({e.phrase: e for e in t.paraphrases("automobiles")}["cars"] for t in (plain, more))
    assert new.monolingual < old.monolingual - 0.3
    assert new.bilingual == old.bilingual


def test_same_type_drops_pairs_of_unlike_types(build, monkeypatch):
    def parse_words(sentences):
        tags = [["NOUN" if w.text == "purchase" else "VERB" for w in words] for words in sentences]
        return [types.SimpleNamespace(tags=row, heads=[-1] * len(row)) for row in tags]

    parser = types.SimpleNamespace(parse_words=parse_words)
    monkeypatch.setattr("pivotcomp.syntax.parser.load_parser", lambda lang: parser)
    table = build("--same-type")
    assert "buy" not in [entry.phrase for entry in table.paraphrases("purchase")]
    assert table.paraphrases("automobiles")[0].phrase == "cars"


def test_damaged_and_newer_tables(build, command, tmp_path):
    build("--max-pairs", 5)
    whole = (tmp_path / "table").read_bytes()
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("table.json", json.dumps({"format_version": 2}))
    for name, lang, message in [
        ("cut", "en", "damaged"),
        ("newer", "en", "format version 2"),
        ("table", "fr", "a table for en, not fr"),
        ("missing", "en", "cannot read it"),
    ]:
        options = ["--lang", lang, "--paraphrases", tmp_path / name]
        status, _, (error,) = command("paraphrases", "--look-up", "x", *options)
        assert status != 0
        assert message in error


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["a.tsv"],
        ["a.tsv", "-o", "a.tsv"],
        ["a.tsv", "-o", "t", "--min-count", "0"],
        ["a.tsv", "-o", "t", "--look-up", "x"],
        ["--look-up", "x", "--same-type"],
        ["--look-up", "x", "--threshold", "2"],
        ["--oracle", "a.txt"],
    ],
)
def test_wrong_calls(command, arguments):
    status, _, errors = command("paraphrases", *arguments)
    assert (status, len(errors)) == (2, 1)


def test_the_oracle_study(command, tmp_path, monkeypatch):
    monkeypatch.setattr("pivotcomp.syntax.parser.load_parser", lambda lang: None)
    text, sheet = tmp_path / "text.txt", tmp_path / "sheet.csv"
    sentence = "=The negotiations were difficult for the northern countries."
    text.write_text(f"{sentence}\n\n")
    assert command("paraphrases", "--export", text, "-o", sheet)[0] == 0
    assert command("paraphrases", "--export", text, "-o", sheet)[0] == 1
    records = list(csv.DictReader(io.StringIO(sheet.read_text("utf-8-sig"))))
    assert all(record["sentence"].startswith("'=") for record in records)

    def rate(name, grades, delimiter):
        with open(tmp_path / name, "w", newline="", encoding="utf-16") as stream:
            writer = csv.writer(stream, delimiter=delimiter)
            writer.writerows([["Ratings"], [], ["Grammar", "ID", "Meaning"]])
            writer.writerows([5, r["id"], grades.get(r["paraphrase"], 1)] for r in records[::-1])
        return ["--ratings", tmp_path / name]

    grades = {"talks": 5, "hard": 5}, {"talks": "4,0", "hard": 3}
    study = [
        "paraphrases",
        "--oracle",
        text,
        *rate("a", grades[0], ","),
        *rate("b", grades[1], ";"),
    ]
    status, output, report = command(*study)
    assert (status, output) == (0, "=The talks were difficult for the northern countries.\n\n")
    assert f"1 of {len(records)} rated" in report[0]

    scores = [entry.monolingual for _, entry in Paraphraser("en", (), 0.8).unguarded(sentence)]
    means = [{"talks": 4.5, "hard": 4}.get(record["paraphrase"], 1) for record in records]
    tau = scipy.stats.kendalltau(scores, means).statistic
    assert report[2].endswith(f"monolingual score against meaning: {tau:.2f}")
    assert report[3].endswith("against grammar: undefined")

    shorter = command(*study, "--rate", 0.6)[1].splitlines()[0]
    assert 0.6 * len(sentence) - 11 <= len(shorter) <= 0.6 * len(sentence)

    status, _, (error,) = command("paraphrases", "--oracle", text, *rate("c", {"talks": 9}, ","))
    assert status == 1
    assert "meaning is '9', not a number from 1 to 5" in error
