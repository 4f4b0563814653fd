import json
import shutil

import pytest

from pivotcomp.errors import PivotcompError
from pivotcomp.translators.packs import Pack


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Pack("captions-en-fr").folder, tmp_path / "copy")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "pack.json").read_text())
    change(manifest)
    (folder / "pack.json").write_text(json.dumps(manifest))


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "en-fr.safetensors: damaged pack: its checksum": lambda f: flip_a_bit(f / "en-fr.safetensors"),
    "en-fr.safetensors: damaged pack: No such file": lambda f: (f / "en-fr.safetensors").unlink(),
    "vocabulary.model: damaged pack": lambda f: (f / "vocabulary.model").write_bytes(b""),
    "pack.json, line 1: not JSON": lambda f: (f / "pack.json").write_text("{"),
    "no pack.json here": lambda f: (f / "pack.json").unlink(),
    "format version 99": lambda f: edit_manifest(f, lambda m: m.update(format_version=99)),
    "wrong field .'languages'": lambda f: edit_manifest(f, lambda m: m.pop("languages")),
    "wrong field .*length_input": lambda f: edit_manifest(
        f, lambda m: m["architecture"].update(length_input="sometimes")
    ),
    "does not match the architecture": lambda f: edit_manifest(
        f, lambda m: m["architecture"].update(hidden_size=7)
    ),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_named_in_one_line(folder, cause):
    DAMAGE[cause](folder)
    with pytest.raises(PivotcompError, match=cause) as caught:
        Pack(folder).direction("en", "fr")
    assert "\n" not in str(caught.value)


def test_the_shipped_pack_is_small_and_says_what_it_knows():
    pack = Pack("captions-en-fr")
    assert sum(path.stat().st_size for path in pack.folder.iterdir()) <= 8 << 20
    assert "image captions only" in pack.manifest["card"]


def test_the_shipped_pack_translates_both_ways():
    pair = {"en": "A man is playing the guitar.", "fr": "Un homme joue de la guitare."}
    french = (
        Pack("captions-en-fr").direction("en", "fr").translate([pair["en"]], beam=5, batch_size=2)
    )
    english = (
        Pack("captions-en-fr").direction("fr", "en").translate([pair["fr"]], beam=5, batch_size=2)
    )
    assert french == [pair["fr"]]
    assert english[0].startswith("A man ") and english[0].endswith(" guitar.")
