"""Tightening without deletion (Napoles et al. 2011): paraphrase tables, and the two programmes."""
