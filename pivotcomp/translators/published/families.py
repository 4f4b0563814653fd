"""What each family's config and tensor names mean for our Transformer."""

from collections.abc import Mapping
from typing import Any

from pivotcomp.models.transformer import TransformerConfig

Names = dict[str, tuple[str, ...]]
"""For each of our modules, the names that a checkpoint may give it. A tied tensor is saved under
any one of its aliases. `{}` stands for a layer's index."""


def t5(settings: Mapping[str, Any]) -> tuple[TransformerConfig, Names]:
    """T5 and Flan-T5."""
    kind = settings.get("feed_forward_proj", "relu")
    gated = kind.startswith("gated-")
    # Transformers 5 always writes `tie_word_embeddings: true`, and the truth under another key.
    scaled = settings.get("scale_decoder_outputs", settings.get("tie_word_embeddings", True))
    config = TransformerConfig(
        t5=True,
        source_vocabulary=settings["vocab_size"],
        target_vocabulary=settings["vocab_size"],
        width=settings["d_model"],
        heads=settings["num_heads"],
        head_size=settings["d_kv"],
        feed_forward=settings["d_ff"],
        encoder_layers=settings["num_layers"],
        decoder_layers=settings.get("num_decoder_layers") or settings["num_layers"],
        activation="gelu_new" if kind == "gated-gelu" else kind.removeprefix("gated-"),
        gated=gated,
        epsilon=settings.get("layer_norm_epsilon", 1e-6),
        start=settings.get("decoder_start_token_id", 0),
        output_scale=settings["d_model"] ** -0.5 if scaled else 1.0,
        buckets=settings.get("relative_attention_num_buckets", 32),
        farthest=settings.get("relative_attention_max_distance", 128),
    )
    shared = ("shared", "encoder.embed_tokens", "decoder.embed_tokens")
    names: Names = {
        "source_embedding": shared,
        "target_embedding": shared,
        "output": ("lm_head", *shared),
    }
    for stack, last in (("encoder", 1), ("decoder", 2)):
        layer = f"{stack}.block.{{}}.layer"
        modules = {"self_norm": "0.layer_norm", "feed_forward_norm": f"{last}.layer_norm"}
        modules["source_norm"] = "1.layer_norm"
        for ours, theirs in (
            ("inner", "wi_0" if gated else "wi"),
            ("gate", "wi_1"),
            ("outer", "wo"),
        ):
            modules[f"feed_forward/{ours}"] = f"{last}.DenseReluDense.{theirs}"
        for ours in ("query", "key", "value", "output"):
            modules[f"self_attention/{ours}"] = f"0.SelfAttention.{ours[0]}"
            modules[f"source_attention/{ours}"] = f"1.EncDecAttention.{ours[0]}"
        names |= {f"{stack}/{ours}": (f"{layer}.{theirs}",) for ours, theirs in modules.items()}
        names[f"{stack}_norm"] = (f"{stack}.final_layer_norm",)
        names[f"{stack}_positions"] = (
            f"{layer.format(0)}.0.SelfAttention.relative_attention_bias",
        )
    return config, names


def marian(settings: Mapping[str, Any]) -> tuple[TransformerConfig, Names]:
    """OPUS-MT."""
    is_shared = settings.get("share_encoder_decoder_embeddings", True)
    config = TransformerConfig(
        t5=False,
        source_vocabulary=settings["vocab_size"],
        target_vocabulary=settings["vocab_size" if is_shared else "decoder_vocab_size"],
        width=settings["d_model"],
        heads=settings["decoder_attention_heads"],
        head_size=settings["d_model"] // settings["decoder_attention_heads"],
        feed_forward=settings["decoder_ffn_dim"],
        encoder_layers=settings["encoder_layers"],
        decoder_layers=settings["decoder_layers"],
        activation=settings["activation_function"],
        epsilon=1e-5,
        start=settings["decoder_start_token_id"],
        embedding_scale=settings["d_model"] ** 0.5 if settings.get("scale_embedding") else 1.0,
    )
    if settings["encoder_attention_heads"] != config.heads:
        raise ValueError("its encoder and decoder have different numbers of heads")
    source, target = ("model.encoder.embed_tokens",), ("model.decoder.embed_tokens", "lm_head")
    shared = ("model.shared", *source, *target)
    names: Names = {
        "source_embedding": shared if is_shared else source,
        "target_embedding": shared if is_shared else target,
        "output": ("lm_head", *(shared if is_shared else target)),
    }
    modules = {
        "self_norm": "self_attn_layer_norm",
        "source_norm": "encoder_attn_layer_norm",
        "feed_forward_norm": "final_layer_norm",
        "feed_forward/inner": "fc1",
        "feed_forward/outer": "fc2",
    }
    for ours, theirs in (("query", "q"), ("key", "k"), ("value", "v"), ("output", "out")):
        modules[f"self_attention/{ours}"] = f"self_attn.{theirs}_proj"
        modules[f"source_attention/{ours}"] = f"encoder_attn.{theirs}_proj"
    for stack in ("encoder", "decoder"):
        layer = f"model.{stack}.layers.{{}}"
        names |= {f"{stack}/{ours}": (f"{layer}.{theirs}",) for ours, theirs in modules.items()}
    return config, names
