"""Whom to face, and how to move."""
