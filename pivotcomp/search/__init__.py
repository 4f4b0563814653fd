"""The one beam search. Arrays only: it knows no model, only `encode` and `step`."""
