import html
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import srt
import webvtt

EXAMPLE = Path(__file__).parents[2] / "examples" / "ferry.en.srt"


def cues(*timed, gap=0.1):
    """An SRT file of (seconds, text)."""
    start, subtitles = 1.0, []
    for index, (seconds, text) in enumerate(timed, 1):
        times = (srt.timedelta(seconds=time) for time in (start, start + seconds))
        subtitles.append(srt.Subtitle(index, *times, text))
        start += seconds + gap
    return srt.compose(subtitles)


@pytest.mark.parametrize(
    ("seconds", "before", "after"),
    [
        (2, "Well, I honestly think we should just go home now.", "I think we should go home now."),
        (
            9,
            "The harbour master has closed the north pier tonight.",
            "The harbour master has closed\nthe north pier tonight.",
        ),
        (
            9,
            "It is late, and the master closed the north pier.",
            "It is late, and the master\nclosed the north pier.",
        ),
        (9, "One\ntwo\nthree", "One two three"),
        (
            9,
            "- Where is the last ferry going? - To the island.",
            "- Where is the last ferry going?\n- To the island.",
        ),
        (1.5, "- Just go home.\n- I really doubt that.", "- Go home.\n- I doubt that."),
        (1.5, "- No.\n- I really doubt that, sir.", "- No.\n- I doubt that, sir."),
        (
            1,
            '{\\an8}<font color="#fc0"><b>Just keep very still.</b></font>',
            '{\\an8}<font color="#fc0"><b>Keep very still.</b></font>',
        ),
        (1, "<i>It is really\nvery</i> <b>late</b> now.", "<i>It is</i> <b>late</b> now."),
        (2, "[very loud] ANN: Just run (very fast) ♪", "[very loud] ANN: Run (very fast) ♪"),
        (
            2.2,
            "Well, run [very loud horn] to the very end.",
            "Run [very loud horn] to the very end.",
        ),
    ],
)
def test_a_cue_is_fitted(rewrite, seconds, before, after):
    assert rewrite("a.srt", cues((seconds, before))) == cues((seconds, after))


def test_a_new_line_break_needs_no_model(rewrite, fake):
    after = rewrite(
        "a.srt",
        cues((9, "Mais où est donc passé le dernier bateau ? Dis-le.")),
        "--line-length",
        41,
    )
    assert not re.search(r"^\?", after, re.MULTILINE) and not fake.langs
    assert rewrite.messages[-1].endswith("0 missed, 1 rebroken")


def test_a_sentence_that_spans_cues_is_one_passage(rewrite, fake):
    first = (3, "If the weather holds until morning,")
    before = cues((1, "Hello."), first, (2.2, "- we can just sail at six.\n- I really doubt that."))
    after = cues((1, "Hello."), first, (2.2, "- we can sail at six.\n- I doubt that."))
    assert rewrite("a.srt", before) == after
    assert [passage.parts for passage in fake.passages] == [
        ("If the weather holds until morning,", "we can just sail at six."),
        ("I really doubt that.",),
    ]


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("We met Dr.", "Vale really early.", True),
        ("We met...", "...him really early.", True),
        ("We met.", "It was really early.", False),
        ("We met", "- It was really early.", False),
        ("We met", "ANN: It was really early.", False),
        ("<v Ann>We met", "<v Bob>him really early.", False),
    ],
)
def test_a_chain_ends_with_its_sentence_or_its_speaker(rewrite, fake, first, second, joined):
    rewrite("a.srt", cues((3, first), (0.9, second)))
    assert len(fake.passages[0].parts) == 1 + joined


def test_a_missed_cue_is_unchanged_and_its_neighbour_is_fitted_around_it(rewrite, fake):
    hopeless = (0.5, "if the very old ferry leaves,")
    after = rewrite("a.srt", cues(hopeless, (1, "we really must wait.")), "--extend")
    assert after == cues(hopeless, (1.177, "we really must wait."))
    after = rewrite("a.srt", cues(hopeless, (1, "we really must wait.")))
    assert after == cues(hopeless, (1, "we must wait."))
    assert fake.passages[-1].limits == (len(hopeless[1]), 17)
    assert "a.srt, line 2, at 00:00:01,000: missed: 58 characters a second" in rewrite.messages[0]


def test_words_that_fit_but_cannot_be_broken_are_cut_further(rewrite):
    after = rewrite("a.srt", cues((9, "just very unbreakable words")), "--line-length", 12)
    assert after == cues((9, "unbreakable\nwords"))


def test_extending_takes_only_the_time_that_is_needed_and_free(rewrite):
    text = "We really must wait for the ferry."  # 34 characters take 2 seconds
    for gap, seconds, words in (3, 2, text), (0.784, 1.589, "We must wait for the ferry."):
        first, second = srt.parse(
            rewrite("a.srt", cues((1, text), (1, "Yes."), gap=gap), "--extend")
        )
        assert ((first.end - first.start).total_seconds(), first.content) == (seconds, words)
        assert (second.end - second.start).total_seconds() == 1


VTT = """\
WEBVTT - really a title

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.000 line:0 align:start
<v Ann><c.loud>Just fish</c> &amp; <00:01.500>very hot pie

NOTE really just a note

12
59:59.000 --> 59:59.500
<v Bob>Wait for the next ferry.
"""


def test_webvtt_keeps_its_blocks_settings_and_entities(rewrite):
    after = rewrite(
        "a.vtt", VTT.replace("NOTE", "00:02.000 --> 00:03.000\nOh.\n\nNOTE"), "--extend"
    )
    expected = (
        VTT.replace("Just fish", "Fish").replace("very ", "").replace("59:59.500", "01:00:00.412")
    )
    assert after.replace("00:02.000 --> 00:03.000\nOh.\n\n", "") == expected
    read = webvtt.from_buffer(io.StringIO(after))
    assert html.unescape(read[0].text) == "Fish & hot pie" and read[2].end == "01:00:00.412"


@pytest.mark.parametrize(
    "slip",
    [
        lambda text: re.sub(r",(\d{3})", r".\1", text),
        lambda text: re.sub(r"(?m)^\d+\n", "", text),
        lambda text: text.replace("\n\n", "\n\n\n \n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace(" --> ", "->").replace("00:00:", "0:00:"),
        lambda text: "\n\n" + text.replace("\n", " \n").rstrip(),
    ],
)
def test_common_slips_give_the_same_cues(rewrite, slip):
    text = EXAMPLE.read_text(encoding="utf-8")

    def results(text):
        records = map(json.loads, rewrite("a.srt", text, "--json").splitlines())
        return [(r["source"], r["text"], r["start"], r["end"]) for r in records]

    assert results(slip(text)) == results(text) and len(results(text)) == 7


def test_a_cue_may_say_a_number(rewrite):
    text = "00:00:01,000 --> 00:00:02,000\n1984\n\n00:00:03,000 --> 00:00:04,000\n7\n"
    assert re.findall(r'"text": "(\d*)"', rewrite("a.srt", text, "--json")) == ["1984", "7"]


def random_file(rng):
    words = ["we", "wait", "for", "the", "ferry", "tonight,", "unfortunately", "yes.", "harbour"]
    words += ["<i>it is</i>", "[horn]"]

    def text():
        dash = rng.choice(["", "", "- "])
        return "\n".join(dash + " ".join(rng.choices(words, k=rng.randint(2, 8))) for _ in "ab")

    return cues(*((rng.randint(15, 60) / 10, text()) for _ in range(200)))


def test_every_cue_complies_or_is_unchanged_and_listed(rewrite, fake, rng):
    def complies(cue):
        lines = re.sub("</?i>", "", cue.content).split("\n")
        in_time = len("".join(lines)) <= 17 * (cue.end - cue.start).total_seconds()
        return in_time and len(lines) <= 2 and max(map(len, lines)) <= 42

    fake.random, before = rng, random_file(rng)
    pairs = list(zip(srt.parse(before), srt.parse(rewrite("a.srt", before)), strict=True))
    for old, new in pairs:
        assert (old.index, old.start, old.end) == (new.index, new.start, new.end)
        assert (old.content == new.content) == (complies(old) or not complies(new))
        for mark in "[horn]", "- ":
            assert old.content.count(mark) == new.content.count(mark)
        assert re.fullmatch("(<i></i>)*", "".join(re.findall("</?i>", new.content)))
    left = sum(not complies(new) for _, new in pairs)
    assert sum("missed:" in message for message in rewrite.messages) == left
    assert left < sum(not complies(old) for old, _ in pairs) / 5


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg")
@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_ffmpeg_reads_the_same_times(rewrite, fake, rng, tmp_path, name):
    def times():
        show = ["-v", "error", "-show_entries", "packet=pts,duration", "-of", "csv"]
        return subprocess.check_output(["ffprobe", *show, tmp_path / name], text=True).split()

    fake.random, before = rng, random_file(rng)
    if name == "a.vtt":
        before = "WEBVTT\n\n" + re.sub(r",(\d{3})", r".\1", before)
    (tmp_path / name).write_text(before)
    expected = times()
    assert rewrite(name, before) != before and times() == expected and len(expected) == 200


def test_check_lists_the_faults_and_writes_nothing(command, fake, tmp_path):
    path = tmp_path / "a.srt"
    path.write_text(text := cues((1, "x" * 43), (1, "<i>seventeen letters</i>"), (9, "a\nb\nc")))
    status, printed, messages = command("subtitles", path, "-o", path, "--check", "--strict")
    assert printed.splitlines() == [
        "line 2, at 00:00:01,000: 43 characters a second, over 17; "
        "a line of 43 characters, over 42",
        "line 10, at 00:00:03,200: 3 lines, over 2",
    ]
    assert (status, messages) == (3, ["pivotcomp: 2 of 3 cues break a limit"])
    assert path.read_text() == text and not fake.langs


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[Script Info]\nTitle: x\n", "line 1: found no cue"),
        (cues((1, "Hi")) + "2\n00:00:05,000 --> soon\nHo\n", "line 6: expected times"),
        (cues((1, "Hi"), (1, "word " * 1001)), "line 6: a cue of over 5,000 characters"),
        (cues((1, "Hi"), (1, "cœur")).encode("cp1252"), "line 7: not valid utf-8 text"),
        (cues((1, "Hi")).encode("utf-16") + b"\x00\xdca\x00", "line 5: not valid utf-16"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_named(refusal, content, cause):
    assert f"a.srt, {cause}" in refusal("subtitles", "a.srt", content)


@pytest.mark.parametrize("option", ["--cps 0", "--cps nan", "--lines 0", "--check --extend"])
def test_wrong_calls(refusal, option):
    assert option.split()[0] in refusal("subtitles", "a.srt", "", *option.split(), status=2)
