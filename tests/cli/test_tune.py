import json
import types

import pytest

from pivotcomp.cli import main, options

WORDS = "one two three four five six seven eight nine ten"


class KeepsFirstWords:
    """Spoils its first word unless the pivot rate is 0.8 or its own choice."""

    def __init__(self, pivot_rate=0.8, **settings):
        self.spoils = pivot_rate != 0.8

    def compress(self, sources, budget):
        texts = (" ".join(source.split()[: round(10 * budget.rate)]) for source in sources)
        return [types.SimpleNamespace(text="x" * self.spoils + text) for text in texts]

    def round_trip(self, sources):
        return sources


@pytest.fixture
def built(monkeypatch):
    """The settings of each compressor that was built."""
    calls = []

    def compressor_from(args, **overrides):
        calls.append(overrides)
        return KeepsFirstWords(**overrides)

    monkeypatch.setattr(options, "compressor_from", compressor_from)
    return calls


@pytest.fixture
def tune(tmp_path, built):
    """References keep 4 and 8 words on dev, and 2 on test."""
    path = tmp_path / "set.jsonl"
    with path.open("w") as stream:
        for split, lengths in (("dev", (4, 8)), ("test", (2,))):
            references = [" ".join(WORDS.split()[:length]) for length in lengths]
            item = {"source": WORDS, "references": references, "split": split, "lang": "fr"}
            print(json.dumps(item), file=stream)
    rates = ["--rates", "0.2", "0.4", "0.6", "0.8", "1"]
    return lambda *more: main(["tune", str(path), *rates, *map(str, more)])


@pytest.mark.parametrize(
    ("more", "rate"), [([], 0.8), (["--by", "length"], 0.6), (["--split", "test"], 0.2)]
)
def test_the_rate_that_suits_the_references_wins(tune, built, capsys, more, rate):
    assert tune("--json", *more) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["n"], found["rate"], found["pivot_rate"]) == (1, rate, None)
    assert built == [{"lang": "fr"}]


def test_the_pivot_rate_is_tuned_with_the_rate(tune, built, capsys):
    assert tune("--pivot-rates", "0.7", "0.8", "0.9") == 0
    assert "--rate 0.8 --unit chars --dual --pivot-rate 0.8\n" in capsys.readouterr().out
    assert [(call["dual"], call["pivot_rate"]) for call in built] == [
        (True, rate) for rate in (0.7, 0.8, 0.9)
    ]


def test_a_win_by_sheer_length_is_pointed_out(tune, capsys):
    assert tune("--rates", "0.2", "0.4", "--by", "RS-R") == 0
    assert "overlap favours length" in capsys.readouterr().err


def test_the_plot_is_written(tune, tmp_path):
    pytest.importorskip("matplotlib")
    assert tune("--rates", "0.4", "--plot", tmp_path / "lengths.PNG") == 0
    assert (tmp_path / "lengths.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("name", "status"), [("lengths.doc", 2), ("absent/lengths.png", 1)])
def test_a_plot_that_cannot_be_saved_stops_before_any_decoding(tune, built, tmp_path, name, status):
    assert tune("--plot", tmp_path / name) == status
    assert built == []
