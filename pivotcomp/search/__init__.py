"""The beam search, and the scoring of a lattice's arcs. Arrays only: it knows no model."""
