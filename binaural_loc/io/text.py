"""Small text files, and numbers as people type them."""

import re
from pathlib import Path

from binaural_loc.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)


def parse_number(text: str, unit: str = "") -> float | None:
    """The number in text such as `-1,5 dB`, with a decimal point or comma and perhaps the unit. None if it is none."""
    digits = text.strip().lower().removesuffix(unit).strip().replace("\N{MINUS SIGN}", "-")
    return float(digits.replace(",", ".")) if _NUMBER.fullmatch(digits) else None


def read_limited(path: Path, most_bytes: int) -> bytes:
    """Errors are worded to follow the file's name."""
    try:
        with path.open("rb") as file:
            text = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be opened ({error.strerror}): check the path") from error
    if len(text) > most_bytes:
        raise InputError(f"is larger than {most_bytes // 10**6} MB: check that it is the right file, or split it")
    return text
