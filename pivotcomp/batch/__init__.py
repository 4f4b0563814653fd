"""The batch job: a corpus in, shards of results out, on one host or many."""
