"""Whom to face, how to move, and the guard on motion."""
