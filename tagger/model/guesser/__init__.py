"""The unknown-word guesser: the features of a word, and the examples that it learns from."""
