"""English and French.

    python -m pivotcomp.train --config=configs/en_fr.py        the paper's recipe, on WMT14
    python -m pivotcomp.train --config=configs/en_fr.py:small  for a CPU, on News Commentary
    python -m pivotcomp.train --config=configs/en_fr.py:smoke  a toy, in about a minute
    python -m pivotcomp.train --config=configs/en_fr.py:general --config.data.train=mixed.tsv

The paper reports 29.1 BLEU into English with its recipe, which needs an accelerator and days.
`pivotcomp/training/config.py` explains every field.
"""

from ml_collections import ConfigDict

from pivotcomp.training.config import apply_variant, paper_config


def get_config(variant: str = "") -> ConfigDict:
    config = paper_config("en", "fr")
    config.data.update(tfds="wmt14_translate/fr-en", download_size="about 6.2 GiB")
    if variant == "small":
        config.data.update(tfds_subsets="newscommentary_v9", download_size="114 MiB")
    return apply_variant(config, variant)
