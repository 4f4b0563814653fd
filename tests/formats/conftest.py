import random
import re

import pytest

from pivotcomp.cli import lines, options
from pivotcomp.compression.result import Alternative, Result
from pivotcomp.text import is_prose, measure

FILLERS = ("really", "very", "just", "simply", "honestly", "actually", "well", "probably", "about")


class FakeCompressor:
    """Drops filler words until a part fits, or any words if `random` is set."""

    def __init__(self):
        self.passages, self.langs, self.swaps, self.random = [], [], {}, None

    def load(self, args, lang):
        self.langs.append(lang)
        return self

    def compress_passages(self, passages):
        self.passages += passages
        return [
            [
                self._shorten(*pair, passage)
                for pair in zip(passage.parts, passage.limits, strict=True)
            ]
            for passage in passages
        ]

    def _shorten(self, part, limit, passage):
        text, status = part, "fits" if is_prose(part) else "skipped"
        if status == "fits" and measure(part, passage.unit) > limit:
            for old, new in self.swaps.items():
                text = text.replace(old, new)
            words, kept = text.split(), " ".join(passage.keep).split()
            while measure(" ".join(words), passage.unit) > limit and len(words) > 1:
                spare = [i for i, word in enumerate(words) if self._may_drop(word, kept)]
                if not spare:
                    break
                del words[self.random.choice(spare) if self.random else spare[0]]
            text = " ".join(words)
            text = text[0].upper() + text[1:] if part[0].isupper() else text
            status = "shortened" if measure(text, passage.unit) <= limit else "missed"
        return Result(
            source=part,
            text=text,
            status=status,
            unit=passage.unit,
            budget=limit,
            length=measure(text, passage.unit),
            alternatives=[Alternative(text, 0.0)] if status == "shortened" else [],
        )

    def _may_drop(self, word, kept):
        if re.search(r"[{}]", word) or any(term in word for term in kept):
            return False
        return bool(self.random) or word.strip(",").lower() in FILLERS


@pytest.fixture
def fake(monkeypatch):
    compressor = FakeCompressor()
    monkeypatch.setattr(options, "compressor_from", compressor.load)
    monkeypatch.setattr(lines, "other_language", lambda *_: None)  # Its model is slow to load.
    return compressor


@pytest.fixture
def rewrite(command, fake, tmp_path):
    """Runs a command on a file of that name and content, and gives what replaces it."""

    def run(name, content, *arguments):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        verb = "subtitles" if name.lower().endswith((".srt", ".vtt")) else "compress"
        status, run.printed, run.messages = command(verb, path, "-o", path, *arguments)
        assert status == 0, run.messages
        return path.read_bytes().decode() if isinstance(content, str) else path.read_bytes()

    return run


@pytest.fixture
def refusal(command, fake, tmp_path):
    """The one line that a bad file gets. Nothing may be loaded or written."""

    def run(verb, name, content, *arguments, status=1):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        outcome, printed, (line,) = command(verb, path, "-o", tmp_path / "out", *arguments)
        assert (outcome, printed, fake.langs) == (status, "", [])
        assert list(tmp_path.iterdir()) == [path]
        return line

    return run


@pytest.fixture
def rng():
    return random.Random(7)
