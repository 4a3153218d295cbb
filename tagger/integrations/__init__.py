"""The tagger inside other libraries. Each module imports its own library."""
