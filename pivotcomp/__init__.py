"""Shorten sentences to a chosen length by translating there and back."""

__version__ = "0.1.0"
