"""Rooms, sounds and heads put together into scenes whose truth is known."""
