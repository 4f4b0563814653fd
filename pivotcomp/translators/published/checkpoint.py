"""A published checkpoint as a translator, and the prompts that choose its languages."""

import dataclasses
import re
from pathlib import Path

from pivotcomp import languages
from pivotcomp.errors import PivotcompError, UsageError, first_line
from pivotcomp.files import read_json
from pivotcomp.models.transformer import ACTIVATIONS, Transformer, TransformerConfig
from pivotcomp.translators.published import families, hub
from pivotcomp.translators.published.shortlist import shipped_shortlist
from pivotcomp.translators.published.tensors import Tensors
from pivotcomp.translators.published.weights import load_params
from pivotcomp.translators.translator import Direction, Translator, float_type
from pivotcomp.translators.vocabulary import Vocabulary

# OPUS-MT tags these by a variety, and not by the language's own code.
_USUAL_VARIETY = {"zh": "cmn_Hans", "fa": "pes", "ms": "zsm_Latn", "no": "nob", "sw": "swh"}


class Checkpoint:
    """A T5, Flan-T5 or Marian checkpoint, by its name on the hub or its folder."""

    def __init__(self, name: str, precision: str = "float32") -> None:
        self._name, self._folder = name, hub.fetch(name)
        settings = read_json(self._folder / hub.CONFIG)
        self._is_t5 = settings["model_type"] == "t5"
        try:
            config, names = (families.t5 if self._is_t5 else families.marian)(settings)
            if config.activation not in ACTIVATIONS:
                raise ValueError(f"the activation {config.activation} is not known")
            source, target = _vocabularies(self._folder, config)
            config = dataclasses.replace(config, int8=precision == "int8")
            network = Transformer(config, float_type(precision))
            pad = settings.get("pad_token_id", config.start)
            params = load_params(network, names, Tensors(self._folder), pad)
        except (LookupError, TypeError, ValueError) as error:
            cause = f"no setting {error}" if isinstance(error, KeyError) else first_line(error)
            raise PivotcompError(
                f"{name}: unsupported checkpoint: {cause}; "
                "name a T5, Flan-T5 or Marian translation model"
            ) from None
        self.translator = Translator(
            name=name, network=network, variables={"params": params}, source=source, target=target
        )

    def direction(self, source: str, target: str) -> Direction:
        """The translator, asked for one pair of languages."""
        vocabulary = self.translator.source
        if self._is_t5:
            prompt = f"translate {languages.name(source)} to {languages.name(target)}:"
            quick = shipped_shortlist(self.translator, target)
            return Direction(self.translator, source, target, vocabulary.encode(prompt)[:-1], quick)
        self._check_declared_languages(source, target)
        return Direction(self.translator, source, target, self._language_tag(target))

    def _check_declared_languages(self, source: str, target: str) -> None:
        path = self._folder / "tokenizer_config.json"
        settings = read_json(path) if path.is_file() else {}
        declared = [str(settings.get(key)) for key in ("source_lang", "target_lang")]
        # Longer codes may name a group of languages, which we cannot check.
        pairs = zip(declared, (source, target), strict=True)
        if any(len(code) == 2 and code != asked for code, asked in pairs):
            raise UsageError(
                f"{self._name} translates {' into '.join(declared)}, not {source} into {target}; "
                "set the languages to match (--lang and --pivot, or --from and --to)"
            )

    def _language_tag(self, target: str) -> list[int]:
        """A Marian model that writes several languages is told which by a token such as >>fr<<."""
        vocabulary = self.translator.source
        tags = [piece for piece in vocabulary.pieces if re.fullmatch(">>.+<<", piece)]
        if not tags:
            return []
        codes = f"{target}|{_USUAL_VARIETY.get(target) or languages.three_letter_code(target)}"
        matching = [tag for tag in tags if re.fullmatch(f">>({codes})(_.+)?<<", tag)]
        if not matching:
            raise UsageError(f"{self._name} cannot write {target}; it has {' '.join(tags[:20])}")
        return vocabulary.look_up([min(matching, key=len)])


def _vocabularies(folder: Path, config: TransformerConfig) -> tuple[Vocabulary, Vocabulary]:
    def read(file: str, size: int, ids: str | None = None) -> Vocabulary:
        numbering = read_json(folder / ids) if ids else None
        try:
            vocabulary = Vocabulary((folder / file).read_bytes(), size, numbering)
        except (OSError, RuntimeError, KeyError):
            raise PivotcompError(
                f"{(folder / file).resolve()}: damaged or half-downloaded; "
                "delete it and download it again"
            ) from None
        if max(vocabulary.pieces.values()) >= size:
            raise ValueError(f"{ids or file} has more pieces than the model's {size}")
        return vocabulary

    if config.t5:
        shared = read("spiece.model", config.target_vocabulary)
        return shared, shared
    target_ids = "target_vocab.json" if (folder / "target_vocab.json").is_file() else "vocab.json"
    return (
        read("source.spm", config.source_vocabulary, "vocab.json"),
        read("target.spm", config.target_vocabulary, target_ids),
    )
