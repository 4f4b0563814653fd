"""Measures of compression. Nothing that compresses may import this package."""
