"""What is wrong with the channels: one set of checks, for live use and for `doctor`."""
