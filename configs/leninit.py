"""LenInit, a comparison system: ABS with the target length in its first state.

    python -m pivotcomp.train --config=configs/leninit.py        the paper's size, on Gigaword
    python -m pivotcomp.train --config=configs/leninit.py:small --config.data.train=pairs.tsv
    python -m pivotcomp.train --config=configs/leninit.py:smoke  a toy, in under a minute

docs/paper.md says how it differs from that of Kikuchi et al. (2016).
"""

from ml_collections import ConfigDict

from pivotcomp.training.config import supervised_config


def get_config(variant: str = "") -> ConfigDict:
    return supervised_config("initial", variant)
