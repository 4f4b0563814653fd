"""A length input for a published translator, which stays frozen.

    python -m pivotcomp.train --config=configs/length_input.py:fr-en --config.data.train=en-fr.tsv

The variant is the direction. The bitext has English in its first column, or else the direction's
source. The checkpoint is the direction's default, unless `--config.checkpoint` names another.
`pivotcomp/training/config.py` explains every field.
"""

from ml_collections import ConfigDict

from pivotcomp.training.config import frozen_config


def get_config(variant: str = "") -> ConfigDict:
    return frozen_config(variant or "fr-en")
