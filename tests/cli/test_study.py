"""The ratings here are test inputs, made by rule."""

import collections
import csv
import io
import json
import random
from pathlib import Path

import pytest
import scipy.stats

from pivotcomp.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples" / "evaluation"
INPUTS = [EXAMPLES / name for name in ("set.jsonl", "careful.txt", "careless.txt")]
CAREFUL, CARELESS = (path.read_text().splitlines() for path in INPUTS[1:])
HEADER = "id,grammaticality,importance"


def study(*arguments):
    return main(["study", *map(str, arguments)])


def export(folder, *arguments, name="study"):
    sheet, key = folder / f"{name}.csv", folder / f"{name}.json"
    assert study("export", *arguments, "-o", sheet, "--key", key) == 0
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream)), key


@pytest.fixture
def report(tmp_path, capsys):
    def report(key, *sheets):
        paths = [tmp_path / f"rater{i}.csv" for i in range(len(sheets))]
        for path, sheet in zip(paths, sheets, strict=True):
            path.write_bytes(sheet.encode())
        status = study("report", key, *paths, "--json")
        out, err = capsys.readouterr()
        return err if status else json.loads(out, parse_constant=pytest.fail)

    return report


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def rated(rows, seed):
    rng = random.Random(seed)
    grades = ([rng.randint(2, 10) / 2 for _ in range(2)] for _ in rows[1:])
    return [rows[0], *(row[:3] + pair for row, pair in zip(rows[1:], grades, strict=True))]


def test_the_sheet_is_blind_shuffled_seeded_and_unrated(tmp_path):
    rows, _ = export(tmp_path, *INPUTS)
    assert rows[0] == ["id", "source", "compression", "grammaticality", "importance"]
    assert not any(name in as_csv(rows) for name in ("careful", "careless", "prefix", "reference"))
    assert all(row[3:] == ["", ""] for row in rows[1:])
    assert len({row[1] for row in rows[1:5]}) > 1
    assert rows == export(tmp_path, *INPUTS, name="again")[0]
    assert rows != export(tmp_path, *INPUTS, "--seed", 1, name="other")[0]


def test_the_sample_is_even_over_domains_and_every_system_is_in_it(tmp_path):
    _, key = export(tmp_path, *INPUTS, "--sentences", 4)
    entries = json.loads(key.read_text())["entries"].values()
    assert sorted(i < 4 for i in {entry["sentence"] for entry in entries}) == [0, 0, 1, 1]
    systems = collections.Counter(name for entry in entries for name in entry["systems"])
    assert systems == dict.fromkeys(["careful", "careless", "prefix", "reference"], 4)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_text_cannot_become_a_formula_whatever_the_locales_separator(tmp_path, delimiter):
    texts = ["=1+1", "+A1", "- So it is", "@SUM(A1)", "\t=A1", "＝A1", "a;=1+1;b", 'a;"=A1', "1/2"]
    (tmp_path / "texts.txt").write_text("\n".join(texts), encoding="utf-8")
    rows, _ = export(tmp_path, tmp_path / "texts.txt", tmp_path / "texts.txt")
    assert {"'=1+1", "'- So it is", "'1/2"} <= {row[2] for row in rows}
    lines = (tmp_path / "study.csv").read_text(encoding="utf-8").splitlines()
    cells = [cell for row in csv.reader(lines, delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@＝"))]


def test_export_leaves_no_half_study_and_overwrites_none(tmp_path):
    key = tmp_path / "key.json"
    assert study("export", *INPUTS, "-o", tmp_path / "absent/sheet.csv", "--key", key) == 1
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "sheet.csv").write_text("ratings")
    assert study("export", *INPUTS, "-o", tmp_path / "sheet.csv", "--key", key) == 1
    assert (tmp_path / "sheet.csv").read_text() == "ratings"


def test_means_and_t_tests_agree_with_scipy(tmp_path, report):
    rows, key = export(tmp_path, *INPUTS)
    sheets = [rated(rows, seed) for seed in range(3)]

    def grades(texts):
        return [sum(row[3] for s in sheets for row in s if row[2] == text) / 3 for text in texts]

    found = report(key, *map(as_csv, sheets))
    assert found["systems"]["careful"]["grammaticality"] == pytest.approx(sum(grades(CAREFUL)) / 8)
    peer, test = scipy.stats.ttest_rel(grades(CAREFUL), grades(CARELESS)), found["tests"][0]
    assert (test["first"], test["second"], test["n"]) == ("careful", "careless", 8)
    assert (test["t"], test["p"]) == pytest.approx((peer.statistic, peer.pvalue))


def test_a_sheet_as_excel_saves_it_in_europe(tmp_path, report):
    rows, key = export(tmp_path, *INPUTS)
    header, *body = rated(rows, 0)
    saved = [[name.title() for name in reversed(header)], [""] * 5]
    saved += [[str(cell).replace(".", ",") for cell in reversed(row)] for row in reversed(body)]
    text = "\ufeffsep=;\r\nRatings, Anna\r\n" + as_csv(saved, delimiter=";")
    assert report(key, text) == report(key, as_csv([header, *body]))


def test_what_nobody_rated_stays_empty(tmp_path, report, capsys):
    rows, key = export(tmp_path, *INPUTS)
    (name,) = (row[0] for row in rows if row[2] == CAREFUL[0])
    found = report(key, f"{HEADER}\n{name},4,\n")
    assert found["unrated"] == 2 * len(rows[1:]) - 1
    careful = found["systems"]["careful"]
    assert (careful["grammaticality"], careful["importance"], careful["average"]) == (4, None, None)
    assert {test["p"] for test in found["tests"]} == {None}
    assert study("report", key, tmp_path / "rater0.csv") == 0
    assert "| careful   |   1 |           4.00 |          - |" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{0},6,1", "line 2: grammaticality is '6', not a number from 1 to 5"),
        ("{0},1,nan", "line 2: importance is 'nan'"),
        ("{0},3,5,4", "line 2: more cells than headings"),
        ("{0},1,1\n{0},2,2", "line 3: {0} comes twice"),
        ("s00000-0001,1,1", "line 2: the id 's00000-0001' is not in this study's key"),
        ("{0},,", "holds no ratings"),
    ],
)
def test_a_bad_sheet_is_refused(tmp_path, report, body, cause):
    rows, key = export(tmp_path, *INPUTS)
    assert cause.format(rows[1][0]) in report(key, f"{HEADER}\n{body.format(rows[1][0])}")


@pytest.mark.parametrize(("version", "cause"), [(1, "damaged"), (2, "format version 1")])
def test_a_bad_key_is_refused(tmp_path, report, version, cause):
    (tmp_path / "key.json").write_text(json.dumps({"version": version}))
    assert cause in report(tmp_path / "key.json", HEADER)
