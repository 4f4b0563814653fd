"""benchmarks/paper_tables.py, with systems that keep fewer words the more pivots they have."""

import importlib
import json
import types
from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("paper_tables")


def test_each_system_gets_its_row_beside_the_papers(script, monkeypatch, tmp_path):
    made = []

    def compressor(lang, pivots=1, **options):
        def compress(sources, budget):
            records = [{"text": " ".join(s.split()[: 3 if pivots == 1 else 2])} for s in sources]
            return [types.SimpleNamespace(to_dict=record.copy) for record in records]

        made.append(options)
        return types.SimpleNamespace(compress=compress)

    monkeypatch.setattr(script, "Compressor", compressor)
    item = {
        "source": "Rain fell today here",
        "references": ["Rain fell today"] * 2,
        "domain": "ted",
    }
    for name in ("moss.en", "duc2004"):
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(item))
    argv = [str(tmp_path), f"--out={tmp_path}", "--judges=none", "--packs", "captions-en-fr"]
    argv += ["--sets", "moss.en", "duc2004"]
    assert script.main(argv) == script.main(argv) == 0
    assert len(made) == 2 * (6 + 3 + 2)  # The second run found them all done.
    lines = (tmp_path / "tables.md").read_text().splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    assert ["SP de", "100.0 (34.6)", "- (38.0)", "100.0 (22.7)", "0.75", "-"] in rows
    assert ["MP fr, captions-en-fr", "50.0", "-", "66.7", "0.45", "-"] in rows
    assert ["ABS", "- (18.3)", "- (23.6)", "- (15.6)", "-", "-"] in rows
    assert any(row[:4] == ["en ted", "4.0 (10.6)", "3.0 (7.7)", "0.75 (0.72)"] for row in rows)
    finding = ["One pivot beats ten", "duc2004", "SP fr dual less MP fr dual"]
    assert [*finding, "+50.0 (+50.0 to +50.0)", "+33.3 (+33.3 to +33.3)"] in rows
