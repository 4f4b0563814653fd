"""Training the cGRU in both directions, from bitext to a pack."""
