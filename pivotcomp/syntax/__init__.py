"""Which word depends on which, and which dependants a word cannot do without."""
