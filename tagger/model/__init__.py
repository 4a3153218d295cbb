"""From counts to a model, with a folder for each of its parts."""
