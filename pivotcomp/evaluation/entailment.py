"""`entailed`: does the source imply the compression?"""

from collections.abc import Sequence

from pivotcomp.evaluation import pretrained

MODELS = {"en": "facebook/bart-large-mnli"}

_MAX_TOKENS = 512


class EntailmentJudge:
    """Passes an output when an inference model finds entailment more likely than not."""

    def __init__(self, lang: str) -> None:
        if lang not in MODELS:
            raise pretrained.Unavailable(f"there is no inference model for {lang!r}")
        kind = "AutoModelForSequenceClassification"
        self._tokenizer, self._model = pretrained.load_model(MODELS[lang], kind)

    def __call__(self, sources: Sequence[str], outputs: Sequence[str]) -> list[bool]:
        pairs = list(zip(sources, outputs, strict=True))
        # A copy needs no model, and an output with no words would pass by claiming nothing.
        asked = [(s, o) for s, o in pairs if o != s and any(map(str.isalnum, o))]
        rows = [self._encode(source, output) for source, output in asked]
        chances = pretrained.score_in_batches(rows, self._probabilities, "entailed")
        passed = {pair for pair, chance in zip(asked, chances, strict=True) if chance > 0.5}
        return [output == source or (source, output) in passed for source, output in pairs]

    def _encode(self, source: str, output: str) -> list[int]:
        # The model finds its input's end by the end token, so "</s>" in a text must stay text.
        return self._tokenizer(
            source, output, truncation=True, max_length=_MAX_TOKENS, split_special_tokens=True
        ).input_ids

    def _probabilities(self, rows: list[list[int]]) -> list[float]:
        inputs = pretrained.padded(rows, self._tokenizer.pad_token_id, self._model)
        probabilities = self._model(**inputs).logits.softmax(-1)
        return probabilities[:, self._model.config.label2id["entailment"]].tolist()
