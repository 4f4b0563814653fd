"""How likely a language model finds it that a sentence ends after a text."""

import re
from collections.abc import Sequence

from pivotcomp.evaluation import pretrained

MODELS = {
    "en": "distilbert/distilgpt2",
    "fr": "HuggingFaceTB/SmolLM2-135M",
    "de": "HuggingFaceTB/SmolLM2-135M",
}

_CONTEXT_TOKENS = 128
# Both vocabularies write a leading blank as Ġ.
_END_TOKEN = re.compile(r"""Ġ?["')]?[.!?]["')]?""")


class EndingModel:
    """Gives the probability that the next token is a full stop, `!` or `?`."""

    def __init__(self, lang: str) -> None:
        if lang not in MODELS:
            raise pretrained.Unavailable(f"there is no language model for {lang!r}")
        self._tokenizer, model = pretrained.load_model(MODELS[lang], "AutoModelForCausalLM")
        self._model = model.float()
        vocabulary = self._tokenizer.get_vocab()
        self._ends = sorted(i for token, i in vocabulary.items() if _END_TOKEN.fullmatch(token))

    def __call__(self, texts: Sequence[str]) -> list[float]:
        start = [self._tokenizer.bos_token_id]
        tokens = (self._tokenizer(text, verbose=False).input_ids for text in texts)
        rows = [start + row[-_CONTEXT_TOKENS:] for row in tokens]
        return pretrained.score_in_batches(rows, self._probabilities, "whole")

    def _probabilities(self, rows: list[list[int]]) -> list[float]:
        inputs = pretrained.padded(rows, self._tokenizer.eos_token_id, self._model)
        states = self._model.base_model(**inputs, use_cache=False).last_hidden_state
        last = states[list(range(len(rows))), [len(row) - 1 for row in rows]]
        return self._model.lm_head(last).softmax(-1)[:, self._ends].sum(-1).tolist()
