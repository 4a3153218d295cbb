"""Ways of learning: supervised, semi-supervised, from a dictionary and from nothing."""
