"""Flax modules. Arrays only: no strings and no files."""
