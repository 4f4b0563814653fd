"""CTranslate2 on one of our published checkpoints. It needs the `peers` extra."""

import os
import tempfile
from collections.abc import Sequence

from pivotcomp.translators.translator import Direction


class Peer:
    """One direction, from its own conversion and with transformers' own tokeniser, in float32."""

    def __init__(self, direction: Direction) -> None:
        import ctranslate2
        import transformers

        name = direction.translator.name
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._prompt = self._tokenizer.decode(list(direction.prompt))
        with tempfile.TemporaryDirectory() as folder:
            ctranslate2.converters.TransformersConverter(name).convert(folder, force=True)
            cores = len(os.sched_getaffinity(0))
            self._model = ctranslate2.Translator(
                folder, compute_type="float32", intra_threads=cores
            )

    def translate(self, texts: Sequence[str], beam: int, batch_size: int = 32) -> list[str]:
        """It sorts the texts by length, and batches them."""
        tokenizer = self._tokenizer
        ids = (tokenizer.encode(f"{self._prompt} {text}") for text in texts)
        batch = list(map(tokenizer.convert_ids_to_tokens, ids))
        results = self._model.translate_batch(batch, beam_size=beam, max_batch_size=batch_size)
        outputs = [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
        return tokenizer.batch_decode(
            outputs, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
