"""Lemmas: the edits that turn words into them, and the choice among those edits."""
