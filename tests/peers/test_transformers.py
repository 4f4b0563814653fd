"""Our Transformer against transformers' own. Needs the `peers` extra, and downloads two models."""

import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import sentencepiece

from pivotcomp.translators.published.checkpoint import Checkpoint

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.peers

SOURCES = ["The old bridge stays closed until the spring, " * 15 + "the council said.", "It rains."]
TARGET = "Die alte Brücke bleibt bis zum Frühjahr geschlossen, " * 4


def our_logits(translator, source, mask, inputs):
    network, steps = translator.network, inputs.shape[1]

    @jax.jit
    def run(variables):
        def step(carry, position):
            tokens = jnp.asarray(inputs)[:, position, None]
            logits, *carry = network.apply(variables, *carry, tokens, position, method="step")
            return tuple(carry), logits[:, 0]

        start = network.apply(
            variables, source, mask, jnp.zeros(len(source), int), 1, steps, method="encode"
        )
        return jax.lax.scan(step, start, jnp.arange(steps))[1].swapaxes(0, 1)

    return np.asarray(run(translator.variables))


def largest_gap(name, peer, tokenizer, prompt="", columns=slice(None)):
    direction = Checkpoint(name).direction("en", "de")
    batch = tokenizer([prompt + text for text in SOURCES], padding=True, return_tensors="pt")
    source, mask = batch.input_ids.numpy(), batch.attention_mask.numpy() > 0
    for text, ids, present in zip(SOURCES, source, mask, strict=True):
        assert direction.encode(text) == ids[present].tolist()
    target = tokenizer(text_target=TARGET.strip()).input_ids
    assert direction.translator.target.decode(target) == TARGET.strip()
    inputs = np.array([[peer.config.decoder_start_token_id, *target]] * 2)
    with torch.no_grad():
        theirs = peer.eval()(**batch, decoder_input_ids=torch.tensor(inputs)).logits.numpy()
    gap = np.abs(our_logits(direction.translator, source, mask, inputs) - theirs)[
        ..., columns
    ].max()
    print(f"largest gap {gap:.1e}, on logits of up to {np.abs(theirs).max():.0f}")
    return gap


@pytest.mark.parametrize("resaved", [False, True], ids=["hub", "resaved"])
@pytest.mark.parametrize("name", ["google-t5/t5-small", "google/flan-t5-small"])
def test_t5_logits(name, resaved, tmp_path):
    from pivotcomp.translators.published.hub import fetch

    peer = transformers.T5ForConditionalGeneration.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    if resaved:  # as after fine-tuning, with the config keys of the installed transformers
        peer.save_pretrained(tmp_path)
        (tmp_path / "spiece.model").write_bytes((fetch(name) / "spiece.model").read_bytes())
    folder = str(tmp_path) if resaved else name
    assert largest_gap(folder, peer, tokenizer, "translate English to German: ") < 1e-3


def marian_tokenizer(folder, separate):
    pieces = {}
    for side, text in ("source", " ".join(SOURCES)), ("target", TARGET):
        with open(folder / f"{side}.spm", "wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter([text]),
                model_writer=file,
                vocab_size=40,
                hard_vocab_limit=False,
                minloglevel=2,
            )
        model = sentencepiece.SentencePieceProcessor(str(folder / f"{side}.spm"))
        pieces[side] = {model.id_to_piece(index) for index in range(3, len(model))}
    everything = sorted(pieces["source"] | pieces["target"])
    for file, order in [("vocab.json", 1), ("target_vocab.json", -1)][: 1 + separate]:
        ids = {piece: i for i, piece in enumerate(["</s>", "<unk>", *everything[::order], "<pad>"])}
        (folder / file).write_text(json.dumps(ids))
    files = [str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")]
    target_vocab = str(folder / "target_vocab.json") if separate else None
    return transformers.MarianTokenizer(*files, target_vocab, separate_vocabs=separate), len(ids)


def save_pickled(model, folder, *, zipped, dtype=torch.float32):
    # Converted checkpoints hold transposed views, so strides matter.
    state = {
        name: (tensor.T.contiguous().T if "proj.weight" in name else tensor).to(dtype)
        for name, tensor in model.state_dict().items()
    }
    model.config.save_pretrained(folder)
    torch.save(state, folder / "pytorch_model.bin", _use_new_zipfile_serialization=zipped)


LAYOUTS = {
    "safetensors": lambda model, folder: model.save_pretrained(folder),
    "shards": lambda model, folder: model.save_pretrained(folder, max_shard_size="50KB"),
    "separate-vocabularies": lambda model, folder: model.save_pretrained(folder),
    "legacy-bin": lambda model, folder: save_pickled(model, folder, zipped=False),
    "zip-bin": lambda model, folder: save_pickled(model, folder, zipped=True),
    "float16-bin": lambda model, folder: save_pickled(model, folder, zipped=True, dtype=torch.half),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_marian_logits(layout, tmp_path):
    separate = layout == "separate-vocabularies"
    tokenizer, size = marian_tokenizer(tmp_path, separate)
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 48}
    config = transformers.MarianConfig(
        vocab_size=size,
        decoder_vocab_size=size,
        d_model=32,
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=size - 1,
        decoder_start_token_id=size - 1,
        share_encoder_decoder_embeddings=not separate,
        **{f"{stack}_{key}": n for key, n in sizes.items() for stack in ("encoder", "decoder")},
    )
    torch.manual_seed(0)
    peer = transformers.MarianMTModel(config)
    for name, tensor in peer.state_dict().items():
        if "embed_positions" not in name:  # Values that float16 holds exactly.
            tensor.copy_((torch.randn_like(tensor) * 0.3 + ("norm.weight" in name)).half())
    LAYOUTS[layout](peer, tmp_path)
    assert largest_gap(str(tmp_path), peer, tokenizer, columns=slice(-1)) < 1e-3
