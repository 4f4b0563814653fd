"""Completing a config, and refusing a wrong one."""

import math
import re

from ml_collections import ConfigDict

from pivotcomp.errors import UsageError
from pivotcomp.models.cgru import LENGTH_INPUTS, TYPICAL_LENGTHS
from pivotcomp.training.config import paper_config

_CHOICES = {
    "direction": ("both", "forward", "backward"),
    "precision": ("float32", "bfloat16"),
    "model.length_input": LENGTH_INPUTS,
    "model.length_unit": tuple(TYPICAL_LENGTHS),
    "pack.dtype": ("float32", "float16"),
}
_SHARES = ("withhold_length", "lengthen", "shorten", "slack", "dropout", "label_smoothing")
_MAY_BE_ZERO = ("seed", "warmup_steps", "decay_steps", *_SHARES)


def flatten(config: ConfigDict, prefix: str = "") -> dict[str, object]:
    """The settings by their dotted names, as JSON would hold them."""
    fields: dict[str, object] = {}
    for name, value in config.items():
        if isinstance(value, ConfigDict):
            fields |= flatten(value, f"{prefix}{name}.")
        else:
            fields[prefix + name] = list(value) if isinstance(value, tuple) else value
    return fields


def completed(config: ConfigDict) -> ConfigDict:
    """With the defaults of any fields that a config does not have, and those that follow."""
    whole = paper_config(config.lang, config.pivot)
    with whole.ignore_type():
        whole.update(config)
    if whole.supervised:
        whole.update(pivot=whole.lang, direction="forward")
    return whole


def directions(config: ConfigDict) -> list[str]:
    """Those that a finished run has trained."""
    return [config.direction] if config.checkpoint or config.supervised else ["forward", "backward"]


def check(config: ConfigDict) -> None:
    """Refuses wrong settings before any work is done."""
    for name, value in flatten(config).items():
        if wanted := _what_is_wanted(name, value):
            raise UsageError(f"--config.{name} must be {wanted}, not {value!r}")
    if config.lang == config.pivot and not config.supervised:
        raise UsageError(f"--config.lang and --config.pivot are both {config.lang}")
    if config.checkpoint and config.direction == "both":
        raise UsageError("a length input serves one direction; set --config.direction to it")
    if config.checkpoint and config.supervised:
        raise UsageError("--config.checkpoint is for a length input, and not for long-short pairs")
    if not (config.data.train or config.data.tfds):
        raise UsageError("name a bitext with --config.data.train")
    writes_pivots = not (config.checkpoint or config.supervised)
    if writes_pivots and not config.withhold_length and config.model.length_input != "none":
        raise UsageError("--config.withhold_length must be above 0, or no pivot can be written")
    if config.lengthen and config.model.length_input == "none":
        raise UsageError("--config.lengthen needs a model with a length input")
    if 0 < config.decay_steps <= config.warmup_steps:
        raise UsageError("--config.decay_steps must be above --config.warmup_steps, or 0")


def _what_is_wanted(name: str, value: object) -> str | None:
    """What a setting should have been, if it is wrong."""
    if name in _CHOICES and value not in _CHOICES[name]:
        return f"one of {', '.join(_CHOICES[name])}"
    if name in ("lang", "pivot") and not re.fullmatch("[a-z]{2,3}", str(value)):
        return "a language code in lower case, such as en"
    if isinstance(value, list) and not (value and all(type(n) is int and n > 1 for n in value)):
        return "lengths above 1, such as (16,32,64)"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if name in _SHARES and not 0 <= value < 1:
        return "at least 0 and below 1"
    if not (0 < value < math.inf or (value == 0 and name in _MAY_BE_ZERO)):
        return "0 or more" if name in _MAY_BE_ZERO else "above 0"
    return None
