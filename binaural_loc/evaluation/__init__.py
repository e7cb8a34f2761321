"""Reported directions against the truth."""
