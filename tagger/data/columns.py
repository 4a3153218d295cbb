"""The names of the columns that a word can have. They are spelled out nowhere else."""

LEMMA, UPOS, XPOS, FEATS = "lemma", "upos", "xpos", "feats"
TAG_COLUMNS = (UPOS, XPOS, FEATS)
WORD_COLUMNS = (LEMMA, *TAG_COLUMNS)  # In the order of CoNLL-U.
TAG = "tag"  # The main tag, whichever column it belongs in.
MORPH = "morph"  # A main tag that is UPOS and FEATS, joined by "|".
# The columns that each choice of main tag fills.
FILLED = {UPOS: (UPOS,), XPOS: (XPOS,), MORPH: (UPOS, FEATS)}
DEPREL = "deprel"  # It is read, since it marks words that were wrongly split, but never written.
