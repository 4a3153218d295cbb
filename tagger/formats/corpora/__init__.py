"""Corpora wherever users keep them: in files and folders, in NLTK, or in UD's releases."""
