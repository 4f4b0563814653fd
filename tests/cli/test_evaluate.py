import json
from pathlib import Path

import pytest

from pivotcomp.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples" / "evaluation"
SET, CAREFUL, CARELESS = (EXAMPLES / name for name in ("set.jsonl", "careful.txt", "careless.txt"))


def evaluate(*arguments):
    return main(["evaluate", *map(str, arguments), "--judges", "none"])


@pytest.fixture
def report(capsys):
    def report(*arguments):
        assert evaluate(*arguments, "--json") == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return report


def test_the_text_report_has_every_part(capsys):
    assert evaluate(SET, CAREFUL, "--compare", CARELESS) == 0
    text = capsys.readouterr().out
    for part in ("prefix 0.", "human", "| speech |", "shifts", "system - other", "Left out"):
        assert part in text


def test_a_comparison_is_the_difference_of_the_two_reports(report):
    both, other = report(SET, CAREFUL, "--compare", CARELESS), report(SET, CARELESS)
    assert both["other"].items() <= other.items()
    interval = both["comparison"]["R2-F1"]
    assert interval["difference"] == pytest.approx(both["R2-F1"] - other["R2-F1"])
    assert 0 < interval["low"] < interval["difference"] < interval["high"]


def test_plain_files_score_as_json_lines_do(report, tmp_path):
    records = [json.loads(line) for line in SET.read_text().splitlines()]
    paths = [tmp_path / f"{i}.txt" for i in range(4)]
    for i, path in enumerate(paths):
        lines = ([record["source"], *record["references"]][i] for record in records)
        path.write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")
    plain = report(paths[0], CAREFUL, "--references", *paths[1:])
    assert plain == report(SET, CAREFUL) | {"domains": {}}


def test_outputs_may_follow_an_option(report):
    assert report(SET, "--split", "dev", CAREFUL) == report(SET, CAREFUL, "--split", "dev")


def test_prefix_1_copies(report):
    copied = report(SET, "--prefix", "1", "--split", "test")
    assert (copied["n"], copied["unchanged"], copied["TER"], copied["char-CR"]) == (6, 100, 0, 1)


def test_empty_outputs_score_zero(report, tmp_path):
    (tmp_path / "empty.txt").write_text("\n" * 8)
    empty = report(SET, tmp_path / "empty.txt")
    assert (empty["RS-R"], empty["R2-F1"], empty["char-CR"], empty["TER"]) == (0, 0, 0, 1)


@pytest.mark.parametrize("count", [0, 7, 9])
def test_the_wrong_number_of_lines_is_refused_with_both_counts(tmp_path, capsys, count):
    (tmp_path / "out.txt").write_text("A line.\n" * count)
    assert evaluate(SET, tmp_path / "out.txt") == 1
    out, err = capsys.readouterr()
    assert out == ""
    assert err.endswith(f"out.txt: {count} lines, but the set has 8 sentences\n")


@pytest.mark.parametrize("more", [[], [CAREFUL, "--prefix", "0.5"], [CAREFUL, "--references", SET]])
def test_a_wrong_call_is_one_line(capsys, more):
    assert evaluate(SET, *more) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
