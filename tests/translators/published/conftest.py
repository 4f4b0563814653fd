"""Tiny checkpoints with random weights, named and laid out as the published ones are."""

import io
import json

import numpy as np
import pytest
import safetensors.numpy
import sentencepiece

WIDTH, HEADS, HIDDEN, LAYERS = 16, 2, 24, 2
ENGLISH = ["translate English to French: the cat sat on a mat", "German dogs run far away."]
FRENCH = ["le chat est sur un tapis", "les chiens courent très loin."]


def sentencepiece_model(sentences):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences * 5),
        model_writer=model,
        vocab_size=60,
        hard_vocab_limit=False,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        minloglevel=2,
    )
    return model.getvalue()


def save(folder, config, shapes):
    random = np.random.default_rng(0)
    tensors = {
        name: random.normal("norm.weight" in name, 0.3, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    safetensors.numpy.save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))


def write_t5(folder, flan):
    (folder / "spiece.model").write_bytes(sentencepiece_model(ENGLISH + FRENCH))
    size, inner = 64, HEADS * 6
    shapes = {"shared": (size, WIDTH)} | ({"lm_head": (size, WIDTH)} if flan else {})
    for stack, kinds in ("encoder", ["Self"]), ("decoder", ["Self", "EncDec"]):
        shapes[f"{stack}.final_layer_norm"] = (WIDTH,)
        shapes[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"] = (8, HEADS)
        for block in (f"{stack}.block.{index}.layer" for index in range(LAYERS)):
            for index, kind in enumerate(kinds):
                shapes |= {f"{block}.{index}.{kind}Attention.{x}": (inner, WIDTH) for x in "qkv"}
                shapes[f"{block}.{index}.{kind}Attention.o"] = (WIDTH, inner)
            shapes |= {f"{block}.{index}.layer_norm": (WIDTH,) for index in range(len(kinds) + 1)}
            dense = f"{block}.{len(kinds)}.DenseReluDense"
            shapes |= {
                f"{dense}.{x}": (HIDDEN, WIDTH) for x in (["wi_0", "wi_1"] if flan else ["wi"])
            }
            shapes[f"{dense}.wo"] = (WIDTH, HIDDEN)
    config = {"model_type": "t5", "vocab_size": size, "d_model": WIDTH, "num_heads": HEADS}
    config |= {"d_kv": 6, "d_ff": HIDDEN, "num_layers": LAYERS, "tie_word_embeddings": not flan}
    config |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 20}
    config |= {"feed_forward_proj": "gated-gelu" if flan else "relu"}
    save(folder, config, {f"{name}.weight": shape for name, shape in shapes.items()})


def write_marian(folder):
    pieces = {">>fra<<", ">>spa<<"}
    for side, sentences in ("source", ENGLISH), ("target", FRENCH):
        (folder / f"{side}.spm").write_bytes(sentencepiece_model(sentences))
        model = sentencepiece.SentencePieceProcessor(str(folder / f"{side}.spm"))
        pieces |= {model.id_to_piece(index) for index in range(3, len(model))}
    ids = {piece: i for i, piece in enumerate(["</s>", "<unk>", *sorted(pieces), "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))
    (folder / "tokenizer_config.json").write_text('{"source_lang": "en", "target_lang": "roa"}')
    shapes = {"model.shared.weight": (len(ids), WIDTH), "final_logits_bias": (1, len(ids))}
    config = {"model_type": "marian", "vocab_size": len(ids), "d_model": WIDTH}
    config |= {"activation_function": "swish", "scale_embedding": True}
    config |= dict.fromkeys(["pad_token_id", "decoder_start_token_id"], ids["<pad>"])
    for stack, kinds in ("encoder", ["self"]), ("decoder", ["self", "encoder"]):
        config |= {f"{stack}_layers": LAYERS, f"{stack}_attention_heads": HEADS}
        config[f"{stack}_ffn_dim"] = HIDDEN
        modules = {"fc1": (HIDDEN, WIDTH), "fc2": (WIDTH, HIDDEN), "final_layer_norm": (WIDTH,)}
        for kind in kinds:
            modules |= {f"{kind}_attn.{x}_proj": (WIDTH, WIDTH) for x in ("q", "k", "v", "out")}
            modules[f"{kind}_attn_layer_norm"] = (WIDTH,)
        for layer in (f"model.{stack}.layers.{index}" for index in range(LAYERS)):
            shapes |= {f"{layer}.{name}.weight": shape for name, shape in modules.items()}
            shapes |= {f"{layer}.{name}.bias": shape[:1] for name, shape in modules.items()}
    save(folder, config, shapes)


@pytest.fixture
def checkpoint_of(tmp_path):
    def write(family):
        folder = tmp_path / family
        folder.mkdir()
        write_marian(folder) if family == "marian" else write_t5(folder, flan=family == "flan")
        return folder

    return write
