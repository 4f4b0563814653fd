"""The cGRU in Marian's Nematus format: an .npz file, and a config that names its vocabularies."""

import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import yaml
from flax.traverse_util import flatten_dict, unflatten_dict

from pivotcomp.errors import PivotcompError, first_line
from pivotcomp.files import atomic_path, read_lines
from pivotcomp.models.attention import MASKED
from pivotcomp.models.cgru import CGRU, Architecture
from pivotcomp.search.mixture import Tree
from pivotcomp.translators.packs import cgru_variables, weight_shapes
from pivotcomp.translators.translator import Translator, float_type
from pivotcomp.translators.vocabulary import Vocabulary

MODEL = "model.npz"
SHALLOW_CGRU = {
    "type": "nematus",
    "enc-type": "bidirectional",
    "enc-cell": "gru-nematus",
    "dec-cell": "gru-nematus",
    "layer-normalization": True,
    "enc-depth": 1,
    "enc-cell-depth": 1,
    "dec-depth": 1,
    "dec-cell-base-depth": 2,
    "skip": False,
    "right-left": False,
}
"""The options that make Marian's model the same as ours."""

_SETTINGS, _VOCABULARY = "special:model.yml", "vocabulary.spm"


def _names() -> Iterator[tuple[str, Sequence[str]]]:
    """Our parameters, each with the arrays of Marian's that stand side by side in it."""

    def projection(
        ours: str, kernels: Sequence[str], biases: Sequence[str] = (), norm: str = ""
    ) -> Iterator[tuple[str, Sequence[str]]]:
        yield f"{ours}/dense/kernel", kernels
        if biases:
            yield f"{ours}/dense/bias", biases
        for index, kernel in enumerate(kernels):
            yield f"{ours}/norm_{index}/scale", [f"{norm or kernel + '_ln'}s"]
            yield f"{ours}/norm_{index}/bias", [f"{norm or kernel + '_ln'}b"]

    cells = {"encoder/forward": "encoder", "encoder/backward": "encoder_r", "first_cell": "decoder"}
    for ours, x in cells.items():
        yield from projection(f"{ours}/input", [f"{x}_W", f"{x}_Wx"], [f"{x}_b", f"{x}_bx"])
        yield from projection(f"{ours}/state", [f"{x}_U", f"{x}_Ux"])
    yield from projection("second_cell/input", ["decoder_Wc", "decoder_Wcx"])
    yield from projection(
        "second_cell/state", ["decoder_U_nl", "decoder_Ux_nl"], ["decoder_b_nl", "decoder_bx_nl"]
    )
    yield from projection("attention/key", ["decoder_Wc_att"], ["decoder_b_att"])
    yield from projection("attention/query", ["decoder_W_comb_att"])
    layers = {"initial": "ff_state", "read_hidden": "ff_logit_lstm"}
    layers |= {"read_previous": "ff_logit_prev", "read_context": "ff_logit_ctx"}
    for ours, x in layers.items():
        yield from projection(ours, [f"{x}_W"], [f"{x}_b"], f"{x}_ln_")
    yield "output_bias", ["ff_logit_b"]


def export_model(
    folder: Path, architecture: Architecture, params: Tree, vocabulary: Vocabulary
) -> None:
    """Writes a folder that Marian decodes from. It translates as ours does with no length asked."""
    ours = flatten_dict(jax.device_get(params), sep="/")
    size = architecture.hidden_size
    if architecture.length_input != "none":  # The vector for a withheld length is only a bias.
        kernel = ours["initial/dense/kernel"]
        ours["initial/dense/kernel"] = kernel[: 2 * size]
        withheld = ours["length_vector/withheld"] @ kernel[2 * size :]
        ours["initial/dense/bias"] = ours["initial/dense/bias"] + withheld
    arrays = {"decoder_U_att": ours["attention/energy"][:, None]}
    for name, theirs in _names():
        blocks = np.split(np.atleast_2d(ours[name]), [2 * size] * (len(theirs) - 1), axis=1)
        arrays |= zip(theirs, blocks, strict=True)
    arrays["decoder_c_tt"] = np.zeros((1, 0))  # Marian knows the format by this empty array.
    # Marian's decoder fails on a Nematus model with one table for both sides, so there are two.
    arrays["Wemb"] = arrays["Wemb_dec"] = ours["target_embedding/embedding"]
    if not architecture.tied:
        arrays["Wemb"] = ours["source_embedding/embedding"]
        arrays["ff_logit_W"] = ours["output_embedding/embedding"].T
    arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
    settings = SHALLOW_CGRU | {
        "dim-emb": architecture.embedding_size,
        "dim-rnn": size,
        "dim-vocabs": [architecture.vocabulary_size] * 2,
        "tied-embeddings": architecture.tied,
    }
    arrays[_SETTINGS] = np.frombuffer(f"{yaml.safe_dump(settings)}\0".encode(), np.int8)
    decoder = {"relative-paths": True, "models": [MODEL], "vocabs": [_VOCABULARY] * 2}
    decoder |= {
        "beam-size": 4,
        "normalize": 1,
        "mini-batch": 32,
        "maxi-batch": 100,
        "maxi-batch-sort": "src",
    }
    with atomic_path(folder) as temporary:
        temporary.mkdir()
        np.savez(temporary / MODEL, **arrays)
        (temporary / _VOCABULARY).write_bytes(vocabulary.proto)
        _decoder_config(temporary / MODEL).write_text(yaml.safe_dump(decoder), "utf-8")


def model_file(name: str) -> Path | None:
    """The Marian model that a path names, as a file or its folder, if it does."""
    path = Path(name).expanduser()
    if os.path.isfile(path / "config.json"):  # A converted checkpoint may keep its original.
        return None
    path = path if path.suffix.lower() == ".npz" else path / MODEL
    return path if os.path.isfile(path) else None


def import_model(path: Path) -> tuple[Architecture, Tree, Vocabulary, Vocabulary]:
    """A Marian model's architecture, weights, and source and target vocabularies."""
    try:
        with np.load(path, allow_pickle=False) as file:
            theirs = dict(file)
        settings = yaml.safe_load(theirs[_SETTINGS].tobytes().partition(b"\0")[0])
        for option, needed in SHALLOW_CGRU.items():
            if settings.get(option, needed) != needed:
                raise ValueError(f"--{option} is {settings[option]}, and only {needed} is read")
        architecture, params = _convert(theirs)
        if jax.tree.map(np.shape, params) != weight_shapes(architecture):
            raise ValueError("its arrays do not fit together")
    except (
        AttributeError,
        EOFError,
        LookupError,
        OSError,
        TypeError,
        ValueError,
        yaml.YAMLError,
        zipfile.BadZipFile,
    ) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
        raise PivotcompError(f"{path}: not a shallow Nematus model of Marian's: {cause}") from None
    source, target = _vocabularies(path, architecture.vocabulary_size)
    return architecture, params, source, target


def load_translator(path: Path, precision: str) -> Translator:
    """A Marian model, ready to search."""
    architecture, params, source, target = import_model(path)
    network = CGRU(architecture, dtype=float_type(precision))
    variables = cgru_variables(params, architecture, target)
    return Translator(
        name=str(path), network=network, variables=variables, source=source, target=target
    )


def _convert(theirs: Mapping[str, np.ndarray]) -> tuple[Architecture, Tree]:
    ours: dict[str, Any] = {"attention/energy": theirs["decoder_U_att"].ravel()}
    for name, blocks in _names():
        joined = np.hstack([np.atleast_2d(theirs[block]) for block in blocks])
        ours[name] = joined if name.endswith("kernel") else joined.ravel()
    # Marian leaves out a table that is tied to another, and its vocabularies may differ in size.
    source, tied = (
        theirs["Wemb"],
        not {"Wemb_dec", "ff_logit_W", "decoder_ff_logit_l2_Wt"} & set(theirs),
    )
    target = theirs.get("Wemb_dec", source)
    output = (
        theirs["ff_logit_W"].T
        if "ff_logit_W" in theirs
        else theirs.get("decoder_ff_logit_l2_Wt", target)
    )
    size = max(len(source), len(target))
    tables = {"target": target} | ({} if tied else {"source": source, "output": output})
    for name, table in tables.items():
        ours[f"{name}_embedding/embedding"] = np.pad(table, [(0, size - len(table)), (0, 0)])
    ours["output_bias"] = np.pad(
        ours["output_bias"], (0, size - len(target)), constant_values=MASKED
    )
    architecture = Architecture(
        vocabulary_size=size,
        embedding_size=source.shape[1],
        hidden_size=len(theirs["decoder_U"]),
        length_input="none",
        length_unit="pieces",
        tied=tied,
    )
    return architecture, unflatten_dict({k: v.astype(np.float32) for k, v in ours.items()}, sep="/")


def _decoder_config(model: Path) -> Path:
    return model.with_name(f"{model.name}.decoder.yml")


def _vocabularies(model: Path, size: int) -> list[Vocabulary]:
    """Marian writes their paths as they were in training, so they are also sought beside it."""
    config = _decoder_config(model)
    try:
        first, second = map(Path, yaml.safe_load("\n".join(read_lines(config)))["vocabs"])
    except (LookupError, TypeError, ValueError, yaml.YAMLError):
        raise PivotcompError(
            f"{config}: `vocabs` must list the source's and the target's"
        ) from None
    vocabularies = []
    for name in first, second:
        path = model.parent / name
        path = path if path.is_file() else model.parent / name.name
        try:
            vocabularies.append(Vocabulary(path.read_bytes(), size))
        except (OSError, RuntimeError, KeyError):
            raise PivotcompError(
                f"{path}: missing, or not a SentencePiece model; {config} names it"
            ) from None
        if len(vocabularies[-1].pieces) > size:
            raise PivotcompError(f"{path}: more pieces than the {size} of {model}")
    return vocabularies
