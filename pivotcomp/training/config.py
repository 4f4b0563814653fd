"""Every training setting, with the paper's values as defaults, and the other recipes."""

from pathlib import Path

from ml_collections import ConfigDict

from pivotcomp.errors import UsageError
from pivotcomp.translators import routes

_EXAMPLES = Path(__file__).parents[1] / "examples"


def paper_config(lang: str, pivot: str) -> ConfigDict:
    """The recipe of the paper's section 4, with Nematus's defaults where the paper is silent."""
    config = ConfigDict()
    config.lang = lang  # the first column of a bitext
    config.pivot = pivot  # the second
    config.direction = "both"  # or `forward` or `backward`, to train the two side by side
    config.supervised = False  # the pairs are long and short texts in `lang`: no pivot, one way
    config.seed = 0
    config.start_from = ""  # a pack, with its vocabulary, or a length input, to train further
    config.checkpoint = ""  # a published translator: train only a length input for it, and no cGRU
    config.length_rank = 24  # the width of that length input

    config.data = data = ConfigDict()
    data.train = ""  # FILE.tsv, or FILE.lang,FILE.pivot; replaces the TFDS corpus
    data.dev = ""  # the same; with `train` alone, a few of its pairs are held out
    data.tfds = ""  # a TFDS data set of translations or summaries, with a train split
    data.tfds_subsets = ""  # for WMT: the training parts to take, with commas; all if empty
    data.tfds_dir = ""  # where TFDS keeps its data; its own default if empty
    data.download_size = ""  # printed before the download
    data.encoding = "utf-8"
    data.vocabulary_size = 32_000
    data.vocabulary_sample = 1_000_000  # pairs that the vocabulary is learnt from
    data.buckets = (16, 24, 32, 48, 64, 100)  # padded lengths; longer pairs are left out
    data.dev_pairs = 3000  # at most
    data.edited_pairs = 8000  # at most, for each direction; see `shorten`

    config.model = model = ConfigDict()
    model.embedding_size = 512
    model.hidden_size = 1000
    model.tied = False
    model.length_input = "initial"  # equation 7; or `remaining`, or `none`
    model.length_unit = "pieces"  # or `words`, or `chars`

    config.withhold_length = 0.3  # the share of pairs that teach free translation
    config.lengthen = 0.0  # the share of pairs whose source gets extra words to leave out
    config.shorten = 0.0  # the share of pairs whose target is edited down, by its syntax
    config.slack = 0.0  # the length that a pair is told is up to this share above its target's
    config.dropout = 0.0
    config.label_smoothing = 0.0
    config.precision = "float32"  # or `bfloat16`; the weights stay float32
    config.batch_size = 80
    config.learning_rate = 1e-4
    config.warmup_steps = 0
    config.decay_steps = 0  # the rate falls to a fiftieth by this step; constant if 0
    config.clip_norm = 1.0
    config.max_steps = 10_000_000

    config.log_every = 100
    config.checkpoint_every = 2000
    config.evaluate_every = 10_000
    config.patience = 10  # evaluations without a better dev loss before training stops
    config.dev_beam = 5

    config.pack = pack = ConfigDict()
    pack.dtype = "float32"  # or `float16`, at half the size
    pack.card = ""  # what the model is good for
    pack.data = ""  # what it was trained on; the file's or data set's name if empty
    pack.licence = ""  # of that data
    return config


def supervised_config(length_input: str, variant: str) -> ConfigDict:
    """A comparison system, which learns from long-short pairs in one language."""
    if variant == "general":
        raise UsageError("no variant :general; there are :small and :smoke")
    config = apply_variant(paper_config("en", "en"), variant)
    config.update(supervised=True, withhold_length=0.0, shorten=0.0, slack=0.0, dropout=0.0)
    config.model.update(length_input=length_input, length_unit="chars")
    config.data.update(tfds="gigaword", download_size="552 MiB")
    if variant == "small":
        config.data.update(buckets=(18, 34, 52), vocabulary_sample=50_000, dev_pairs=256)
    if variant == "smoke":
        config.data.train = str(_EXAMPLES / "toy.pairs.tsv")
    return config


def frozen_config(direction: str) -> ConfigDict:
    """Fits a length input to the default translator of a direction such as `fr-en`, on a CPU."""
    source, _, target = direction.lower().partition("-")
    if not target:
        raise UsageError(f"no variant :{direction}; name a direction, such as :fr-en")
    backward = target == routes.ENGLISH
    config = paper_config(*((target, source) if backward else (source, target)))
    config.data.update(buckets=(20, 28, 40, 56), dev_pairs=64, edited_pairs=4000)
    config.update(
        checkpoint=routes.default_checkpoint(source, target),
        direction="backward" if backward else "forward",
        withhold_length=0.0,
        shorten=0.8,
        batch_size=8,
        learning_rate=6e-3,
        warmup_steps=20,
        decay_steps=600,
        max_steps=600,
        log_every=20,
        checkpoint_every=100,
        evaluate_every=600,
    )
    return config


def apply_variant(config: ConfigDict, variant: str) -> ConfigDict:
    """Shrinks the paper's recipe to `general`, `small` or `smoke`. An empty variant leaves it."""
    if variant not in ("", "general", "small", "smoke"):
        raise UsageError(f"no variant :{variant}; there are :general, :small and :smoke")
    if variant:
        _make_small(config)
    if variant == "general":
        _make_general(config)
    if variant == "smoke":
        _make_smoke(config)
    return config


def _make_small(config: ConfigDict) -> None:
    """1.8 million weights a direction: enough for a narrow domain, on a CPU."""
    config.data.update(vocabulary_size=4000, buckets=(14, 18, 22, 28, 38, 64), dev_pairs=500)
    config.model.update(
        embedding_size=128,
        hidden_size=192,
        tied=True,
        length_input="remaining",
        length_unit="chars",
    )
    config.update(
        withhold_length=0.5,
        shorten=0.5,
        slack=0.04,
        dropout=0.1,
        label_smoothing=0.1,
        batch_size=64,
        learning_rate=4e-3,
        warmup_steps=200,
        decay_steps=3600,
        max_steps=3600,
        log_every=50,
        checkpoint_every=200,
        evaluate_every=600,
        dev_beam=1,
    )
    config.pack.dtype = "float16"


def _make_general(config: ConfigDict) -> None:
    """The most that fits a pack of 10 MiB, for the user's own mixed bitext."""
    config.data.update(
        tfds="", vocabulary_size=8000, vocabulary_sample=100_000, buckets=(14, 24, 36, 52)
    )
    config.update(shorten=0.2, dropout=0.0, evaluate_every=1200)
    config.pack.card = "General text: parliament, news and everyday sentences."


def _make_smoke(config: ConfigDict) -> None:
    """A toy model on a toy corpus, to show in about a minute that everything runs."""
    bitext = str(_EXAMPLES / f"toy.{config.lang}-{config.pivot}.tsv")
    config.data.update(train=bitext, vocabulary_size=600, buckets=(16,), dev_pairs=32)
    config.model.update(embedding_size=32, hidden_size=48)
    config.update(
        shorten=0.0,
        slack=0.0,
        dropout=0.0,
        batch_size=32,
        learning_rate=1.5e-2,
        warmup_steps=20,
        decay_steps=400,
        max_steps=400,
        evaluate_every=200,
    )
    config.pack.card = "A toy that shows that training runs. It knows a few dozen words."
