"""Tables of tokens, of texts and of dictionary entries: `tsv`, `csv` and the rows of `vrt`."""
