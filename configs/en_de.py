"""English and German.

    python -m pivotcomp.train --config=configs/en_de.py        the paper's recipe, on WMT16
    python -m pivotcomp.train --config=configs/en_de.py:small  for a CPU, on News Commentary
    python -m pivotcomp.train --config=configs/en_de.py:smoke  a toy, in about a minute
    python -m pivotcomp.train --config=configs/en_de.py:general --config.data.train=mixed.tsv

The paper reports 28.3 BLEU into German and 31.2 into English with its recipe, which needs an
accelerator and days. It also added back-translated news: see docs/training.md.
`pivotcomp/training/config.py` explains every field.
"""

from ml_collections import ConfigDict

from pivotcomp.training.config import apply_variant, paper_config


def get_config(variant: str = "") -> ConfigDict:
    config = paper_config("en", "de")
    config.data.update(tfds="wmt16_translate/de-en", download_size="1.6 GiB")
    if variant == "small":
        config.data.update(tfds_subsets="newscommentary_v11", download_size="109 MiB")
    return apply_variant(config, variant)
