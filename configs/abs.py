"""ABS, a comparison system: attention and no length input, trained on long-short pairs.

    python -m pivotcomp.train --config=configs/abs.py        the paper's size, on Gigaword
    python -m pivotcomp.train --config=configs/abs.py:small --config.data.train=pairs.tsv
    python -m pivotcomp.train --config=configs/abs.py:smoke  a toy, in under a minute

docs/paper.md says how it differs from that of Rush et al. (2015).
"""

from ml_collections import ConfigDict

from pivotcomp.training.config import supervised_config


def get_config(variant: str = "") -> ConfigDict:
    return supervised_config("none", variant)
