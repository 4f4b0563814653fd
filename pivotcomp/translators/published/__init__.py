"""Loading published T5, Flan-T5 and OPUS-MT checkpoints, without PyTorch or transformers."""
