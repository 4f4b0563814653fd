"""benchmarks/quality.py, with a compressor that drops words."""

import json
import runpy
import shutil
import types
from pathlib import Path

import pytest

from pivotcomp.cli import options

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "quality.py"


class DropsLastWord:
    def __init__(self):
        self.seen, self.patience = [], None

    def compress(self, sources, budget):
        if self.patience is not None and len(self.seen) >= self.patience:
            raise KeyboardInterrupt
        self.seen += sources
        records = [{"text": s.rpartition(" ")[0], "status": "missed"} for s in sources]
        return [types.SimpleNamespace(to_dict=record.copy) for record in records]


@pytest.fixture
def system(monkeypatch):
    system = DropsLastWord()
    monkeypatch.setattr(options, "compressor_from", lambda args, **overrides: system)
    return system


@pytest.fixture
def quality(tmp_path):
    main = runpy.run_path(str(SCRIPT))["main"]
    common = [str(tmp_path), "--out", str(tmp_path / "out"), "--sets", "google", "--judges", "none"]
    return lambda *more: main([*common, *more])


def test_a_stopped_run_resumes_without_repeating_work(system, quality, tmp_path, capsys):
    sources = [f"Sentence {i} ends here" for i in range(70)]
    lines = (json.dumps({"source": s, "references": [s.rpartition(" ")[0]]}) for s in sources)
    (tmp_path / "google.jsonl").write_text("\n".join(lines))
    system.patience = 1
    assert quality() == 130
    assert 0 < len(system.seen) < 70
    system.patience = None
    assert quality() == 0
    assert system.seen == sources
    assert (tmp_path / "out/google.txt").read_text().splitlines()[69] == "Sentence 69 ends"
    report = json.loads((tmp_path / "out/google.report.json").read_text())
    assert (report["n"], report["token-F1"], report["missed"]) == (70, 100, 100)
    assert "| google | prefix |  70 |" in capsys.readouterr().out


def test_a_limit_is_spread_over_the_domains(system, quality, examples, tmp_path):
    shutil.copy(examples / "set.jsonl", tmp_path / "google.jsonl")
    assert quality("--limit", "2") == 0
    report = json.loads((tmp_path / "out/google.report.json").read_text())
    assert list(report["domains"]) == ["news", "speech"]


def test_another_systems_results_are_not_reused(system, quality, examples, tmp_path, capsys):
    shutil.copy(examples / "set.jsonl", tmp_path / "google.jsonl")
    assert quality("--beam", "2") == 0
    assert quality("--beam", "3") == 1
    assert "was run with beam '2', not '3'" in capsys.readouterr().err
    (tmp_path / "out/google.results.json").write_text('{"version": 99}')
    assert quality("--beam", "2") == 1
    assert "format version 1" in capsys.readouterr().err
