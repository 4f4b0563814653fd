from pivotcomp.translators.published import hub


def test_the_list_shows_packs_and_routes_with_an_empty_cache(command, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "absent"))
    status, output, _ = command("models")
    assert status == 0 and "captions-en-fr (en, fr)" in output and "cached" not in output
    (row,) = [line for line in output.splitlines() if "ro to en" in line]
    assert row.split() == [
        "ro",
        "ro",
        "to",
        "en",
        "google/flan-t5-base",
        "945",
        "MiB",
        "not",
        "downloaded",
    ]


def test_download_fetches_both_translators_of_a_language(command, monkeypatch):
    fetched = []
    monkeypatch.setattr(hub, "fetch", fetched.append)
    assert command("models", "--download", "ES")[0] == 0
    assert fetched == ["Helsinki-NLP/opus-mt-es-en", "Helsinki-NLP/opus-mt-en-es"]
