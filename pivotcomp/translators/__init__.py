"""Models with their vocabularies: text in, text out."""
