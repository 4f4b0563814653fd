"""Shortening sentences: budgets, pivots, the search for a shorter text, and results."""
