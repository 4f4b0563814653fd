import json
import shutil
import signal
import subprocess
import time

import pytest

from pivotcomp import Budget, Compressor
from pivotcomp.train import load_config, main
from pivotcomp.training.checks import completed, flatten


def metrics(workdir, direction):
    lines = (workdir / direction / "metrics.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def test_the_smoke_run_learns_both_directions_and_logs_it(toy_workdir):
    manifest = json.loads((toy_workdir / "pack" / "pack.json").read_text())
    for direction in ("en-fr", "fr-en"):
        records = metrics(toy_workdir, direction)
        assert records[0].keys() == {"step", "loss", "tokens_per_second"}
        assert records[-1]["dev_bleu"] > 70
        assert manifest["dev"][direction]["bleu"] == pytest.approx(
            records[-1]["dev_bleu"], abs=0.06
        )


def test_a_work_directory_is_a_model(toy_workdir):
    source = "A young baker reads a book in the garden every morning."
    (result,) = Compressor(model=toy_workdir).compress([source], Budget(rate=0.75))
    assert result.status == "shortened" and "baker" in result.text


def test_a_killed_run_ends_with_the_same_weights(toy_workdir, smoke_command, tmp_path):
    command = [*smoke_command, f"--workdir={tmp_path}", "--config.checkpoint_every=55"]
    for checkpoint in ("en-fr/checkpoints/55", "fr-en/checkpoints/110"):
        with subprocess.Popen(command) as process:
            while not (tmp_path / checkpoint).exists() and process.poll() is None:
                time.sleep(0.02)
            process.kill()
        assert process.returncode == -signal.SIGKILL and not (tmp_path / "pack").exists()
    # Stopping for good at a checkpoint that was never evaluated still gives a pack.
    early = shutil.copytree(tmp_path, tmp_path.with_name("stopped-early"))
    subprocess.run([*command, f"--workdir={early}", "--config.max_steps=1"], check=True)
    losses = {r["step"]: r["dev_loss"] for r in metrics(early, "fr-en") if "dev_loss" in r}
    packed = json.loads((early / "pack" / "pack.json").read_text())["dev"]["fr-en"]["step"]
    assert max(losses) >= 110 and packed == min(losses, key=losses.get)
    resumed = subprocess.run(command, check=True, capture_output=True, text=True)
    assert "fr-en: going on from step" in resumed.stderr
    for file in (toy_workdir / "pack").iterdir():
        assert (tmp_path / "pack" / file.name).read_bytes() == file.read_bytes()
    steps = [record["step"] for record in metrics(tmp_path, "fr-en") if "loss" in record]
    assert steps == sorted(set(steps))


def test_a_run_can_start_from_a_pack(toy_workdir, smoke_command, tmp_path):
    options = [
        f"--config.start_from={toy_workdir}",
        "--config.max_steps=1",
        f"--workdir={tmp_path}",
    ]
    subprocess.run(smoke_command + options, check=True)
    for direction in ("en-fr", "fr-en"):  # The first step's learning rate is 0.
        best = min(r["dev_loss"] for r in metrics(toy_workdir, direction) if "dev_loss" in r)
        assert metrics(tmp_path, direction)[-1]["dev_loss"] == pytest.approx(best, abs=1e-3)


def test_training_stops_when_the_dev_loss_no_longer_falls(toy_workdir, smoke_command, tmp_path):
    # A dev set that the toy grammar never produces only gets less likely as training goes on.
    (tmp_path / "dev.tsv").write_text("A man sings.\t0 1 2 3\n")
    options = [f"--config.data.dev={tmp_path}/dev.tsv", "--config.direction=forward"]
    options += ["--config.evaluate_every=10", "--config.patience=2", f"--workdir={tmp_path}/run"]
    finished = subprocess.run(smoke_command + options, check=True, capture_output=True, text=True)
    losses = [r["dev_loss"] for r in metrics(tmp_path / "run", "en-fr") if "dev_loss" in r]
    assert losses.index(min(losses)) == len(losses) - 3 < 30
    assert "--config.direction=backward has still to finish" in finished.stderr


@pytest.mark.parametrize(("name", "corpus"), [("en_fr", "wmt14"), ("en_de", "wmt16")])
def test_the_configs_are_the_papers_recipes(name, corpus):
    config = load_config(f"configs/{name}.py", "", [])
    model = config.model
    assert (model.hidden_size, model.embedding_size, config.batch_size) == (1000, 512, 80)
    assert (model.length_input, model.length_unit) == ("initial", "pieces")
    assert config.data.tfds.startswith(corpus)


def test_a_config_that_lacks_fields_gets_their_defaults():
    whole, own = (load_config("configs/en_fr.py", "smoke", []).unlock() for _ in range(2))
    del own.checkpoint, own.shorten, own.data.edited_pairs
    assert flatten(completed(own)) == flatten(whole)


@pytest.mark.parametrize(
    ("option", "status", "cause"),
    [
        ("--config=absent.py", 1, "absent.py: no such config"),
        ("--config=configs/en_fr.py:tiny", 2, "no variant :tiny"),
        ("--config.data.train=absent.tsv", 1, "absent.tsv: no such file"),
        ("--config.data.train=two,three", 1, "two has 2 lines, but three has 3"),
        ("--config.data.train=empty", 1, "empty: 0 sentence pairs"),
        ("--config.data.vocabulary_size=10", 1, "vocabulary_size=10"),
        ("--encoding=klingon", 2, "unknown encoding 'klingon'"),
        ("--config.batch_size=0", 2, "--config.batch_size must be above 0"),
        ("--config.withhold_length=0", 2, "withhold_length must be above 0"),
        ("--workdir=.", 1, "pack exists, and training did not make it"),
        ("--config.batch_size=many", 2, "many"),
        ("--config.model.length_unit=feet", 2, "must be one of pieces, words, chars"),
        ("--config.colour=red", 2, "colour"),
        ("--colour=red", 2, "colour"),
    ],
)
def test_bad_calls_get_one_line(command, tmp_path, monkeypatch, option, status, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pack").mkdir()
    for name, text in ("two", "a\nb\n"), ("three", "a\nb\nc\n"), ("empty", ""):
        (tmp_path / name).write_text(text)
    outcome, _, (line,) = command("--config=configs/en_fr.py:smoke", option, entry=main)
    assert outcome == status and cause in line
    assert not list(tmp_path.glob("runs/*/*"))
