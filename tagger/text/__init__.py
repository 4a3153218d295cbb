"""What a token is for look-up: its spelling, its letter case and its place in a sentence."""
