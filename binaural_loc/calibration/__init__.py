"""A head from recordings, and the checks of its wiring."""
