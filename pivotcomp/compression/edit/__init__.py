"""The source's lattice: what may be dropped or swapped, at what cost, and the text that is left.

Text and NumPy only. `compression.editing` has the translators search what is made here.
"""
