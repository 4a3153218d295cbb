"""From counts to a model: smoothing, the unknown-word guesser and the model file."""
