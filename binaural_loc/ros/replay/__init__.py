"""Plays a bag through a `localizer_node` in another process."""
