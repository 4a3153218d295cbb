"""Cutting raw text into sentences and tokens, by rules and by what a corpus has taught."""
