"""Metrics, and their terminal, JSON and HTML forms."""
