"""A head from recordings."""
