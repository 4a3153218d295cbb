"""The model file: writing it, checking it, and opening those of earlier releases."""
