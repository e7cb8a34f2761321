"""Samples only: PCM, chunks and their stamps, blocks, resampling and spectra."""

LOWEST_RATE, HIGHEST_RATE = 8_000, 192_000
