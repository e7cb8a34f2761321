"""Reads a head from a SOFA file (AES69), and refuses one that would give wrong directions."""

import math
import re
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import soxr

from binaural_loc.arrays import RATE, Array
from binaural_loc.errors import InputError
from binaural_loc.geometry import LONGEST_LAG_S, even_directions, from_azimuth_elevation
from binaural_loc.heads.base import LEAD, TAPS, delay
from binaural_loc.heads.measured import Measured

VERSION = 2
MOST_VALUES, MOST_MEASUREMENTS = 100_000_000, 100_000
MOST_DIRECTIONS = 1500
"""Denser sets are thinned to this: below 8 kHz, more adds load time and nothing else."""
CHANNELS = "EarChannels"
"""An attribute such as "1 0", for microphones that were found swapped: the channels of the left and the right ear."""
_BUILT_IN_FILTERS = {h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_FLETCHER32, h5py.h5z.FILTER_LZF}
"""For any other, HDF5 would load a library from the disk."""


def read_measurements(path: Path) -> tuple[Array, Array, float, Array]:
    """As stored: positions in the head's frame, whole responses, their rate, and each one's delay in seconds."""
    try:
        with h5py.File(path, "r") as file:
            if (version := re.search(r"\b\d{1,9}(?=\.\d)", _text(file, "Version"))) and int(version[0]) > VERSION:
                raise InputError(f"{path} has SOFA version {version[0]}, newer than {VERSION}; upgrade binaural_loc")
            responses, rate, delays = _responses(file)
            if responses.ndim != 3 or responses.shape[1] != 2:
                raise ValueError(f"Data.IR is shaped {responses.shape}, not (directions, 2 ears, samples)")
            if len(responses) > MOST_MEASUREMENTS or not responses.size:
                raise ValueError(f"Data.IR is empty, or has more than {MOST_MEASUREMENTS:,} measurements")
            if not 8_000 <= rate <= 384_000:
                raise ValueError(f"its sampling rate is {rate:g} Hz")
            delays = np.broadcast_to(delays, responses.shape[:2]) / rate
            positions = _seen_by_listener(file, len(responses))
    except InputError:
        raise
    except Exception as error:  # h5py turns HDF5's errors into most of Python's.
        raise InputError(
            f"cannot use {path} as a head ({' '.join(str(error).split())}); "
            "give a SOFA file of two-ear impulse responses (SimpleFreeFieldHRIR)"
        ) from error
    return positions, responses, rate, delays


def _responses(file: h5py.File) -> tuple[Array, float, Array]:
    """Impulse responses, their rate and their delays in samples, from transfer functions too."""
    if _text(file, "DataType") == "TF":
        hertz, real, imaginary = (_values(file, name) for name in ("N", "Data.Real", "Data.Imag"))
        if len(hertz) < 2 or not np.allclose(hertz, np.linspace(0, hertz[-1], len(hertz)), atol=hertz[-1] * 1e-4):
            raise ValueError(
                "its transfer functions are not at even steps from 0 Hz, so they give no impulse responses"
            )
        # Such a response may begin before its first sample, which is to say at its end.
        return np.roll(np.fft.irfft(real + 1j * imaginary), len(hertz) // 2, -1), 2 * float(hertz[-1]), np.zeros(2)
    responses, rate, delays = (_values(file, f"Data.{name}") for name in ("IR", "SamplingRate", "Delay"))
    if responses.ndim == 4:  # Files differ in whether an emitter's position counts from the source or the listener.
        raise ValueError(
            f"its convention is {_text(file, 'SOFAConventions')}, which has an axis of emitters; store each emitter "
            "as a measurement of its own, with its direction in SourcePosition"
        )
    return responses, float(rate.flat[0]), delays


def read_sofa(path: Path) -> Measured:
    positions, responses, rate, delays = read_measurements(path)
    keep = _distinct(positions, np.abs(responses).max(-1).min(-1) > 0)
    directions = positions[keep] / np.linalg.norm(positions[keep], axis=1, keepdims=True)
    check_coverage(directions, str(path))
    head = Measured(str(path), directions, _direct_sound(responses[keep], rate, delays[keep]))
    _check_delays(head)
    with h5py.File(path, "r") as file, suppress(OSError):
        head.channels = tuple(map(int, re.findall(r"\d{1,4}", _text(file, CHANNELS))))
    return head


def check_coverage(directions: Array, name: str) -> None:
    if len(directions) < 5 or directions[:, 1].max() < 0.7 or directions[:, 1].min() > -0.7:
        raise InputError(
            f"{name} has too few directions with sound in both ears; "
            "measure at least 5, reaching 45 degrees to each side"
        )


def _text(owner: h5py.HLObject, name: str) -> str:
    value = owner.attrs.get(name, "")
    return value.decode("ascii", "replace") if isinstance(value, bytes) else str(value)


def _values(file: h5py.File, name: str) -> Array:
    if not isinstance(file.get(name, getlink=True), h5py.HardLink) or not isinstance(file[name], h5py.Dataset):
        raise ValueError(f"it holds no {name}")
    dataset = file[name]
    if dataset.external or dataset.is_virtual:
        raise ValueError(f"{name} is stored in another file")
    layout = dataset.id.get_create_plist()
    if {layout.get_filter(index)[0] for index in range(layout.get_nfilters())} - _BUILT_IN_FILTERS:
        raise ValueError(f"{name} is compressed by a plugin")
    if dataset.dtype.kind not in "fiu":
        raise ValueError(f"{name} holds no numbers")
    if max(dataset.size, math.prod(dataset.chunks or ())) > MOST_VALUES:
        raise ValueError(f"{name} has more than {MOST_VALUES:,} values")
    values = np.asarray(dataset.astype(np.float32)[()])
    if not -1e15 < values.min(initial=0) <= values.max(initial=0) < 1e15:
        raise ValueError(f"{name} has values that are not finite, or absurd")
    return values


def _points(file: h5py.File, name: str, described_by: str) -> Array:
    """A position variable as Cartesian rows."""
    rows = _values(file, name).astype(float).reshape(-1, 3)
    if "spherical" not in _text(file[described_by], "Type").lower():
        return rows
    return np.asarray(from_azimuth_elevation(*np.radians(rows[:, :2].T)) * np.maximum(rows[:, 2:], 1e-3))


def _seen_by_listener(file: h5py.File, count: int) -> Array:
    """Source positions in the head's frame, whether the source was moved or the head was turned."""
    offset = _points(file, "SourcePosition", "SourcePosition") - _points(file, "ListenerPosition", "ListenerPosition")
    forward = _points(file, "ListenerView", "ListenerView") if "ListenerView" in file else np.eye(3)[:1]
    up = _points(file, "ListenerUp", "ListenerView") if "ListenerUp" in file else np.eye(3)[2:]
    left = np.cross(up, forward)
    axes = np.stack(np.broadcast_arrays(forward, left, np.cross(forward, left)), 1)
    lengths = np.linalg.norm(axes, axis=-1, keepdims=True)
    if not lengths.all():
        raise ValueError("ListenerView and ListenerUp give no orientation")
    return np.broadcast_to((axes / lengths @ offset[..., None])[..., 0], (count, 3))


def _distinct(positions: Array, usable: Array) -> Array:
    """Rows to keep: the most distant measurement of each direction, and no more than MOST_DIRECTIONS."""
    distances = np.linalg.norm(positions, axis=1)
    rows = np.array([row for row in np.argsort(-distances, kind="stable") if usable[row] and distances[row]], int)
    directions = positions[rows] / distances[rows, None]
    chosen = np.unique(directions.round(3) + 0.0, axis=0, return_index=True)[1]
    if len(chosen) > MOST_DIRECTIONS:
        directions = directions[chosen]
        chosen = chosen[np.unique([(directions @ wanted).argmax() for wanted in even_directions(MOST_DIRECTIONS)])]
    return np.sort(rows[chosen])


def _direct_sound(responses: Array, rate: float, delays: Array) -> Array:
    """The first TAPS samples at RATE round each direction's onset, with the stored delays applied."""
    loudest = np.abs(responses).max(1)
    onsets = (loudest > 0.3 * loudest.max(-1, keepdims=True)).argmax(-1)
    before, length = round(LEAD * 0.75 * rate / RATE), round(TAPS * rate / RATE)
    padded = np.pad(responses / loudest.max(), ((0, 0), (0, 0), (before, length)))
    cut = np.take_along_axis(padded, (onsets[:, None] + np.arange(length))[:, None], -1)
    if rate != RATE:
        cut = np.stack([soxr.resample(pair.T, rate, RATE).T for pair in cut])
    cut = cut * np.minimum(1, np.arange(cut.shape[-1], 0, -1) / 24)
    shift = delay(delays - delays.min(1, keepdims=True), np.fft.rfftfreq(2 * TAPS, 1 / RATE))
    return np.fft.irfft(np.fft.rfft(cut, 2 * TAPS) * shift)[..., :TAPS].astype(np.float32)


def _check_delays(head: Measured) -> None:
    """The nearer ear must hear first, and by as much as a head allows."""
    side = head.directions[:, 1]
    lead = float(np.median(((head.arrivals[:, 1] - head.arrivals[:, 0]) * np.sign(side))[np.abs(side) > 0.6]))
    if lead < 0:
        raise InputError(
            f"in {head.name} the far ear hears first: its azimuths run clockwise or its ears are swapped; "
            "negate the azimuths in SourcePosition, or store the left ear first"
        )
    if not 0 < lead <= LONGEST_LAG_S:
        raise InputError(
            f"in {head.name} sound from the side reaches the ears {1000 * lead:.2f} ms apart, which fits no head; "
            "check Data.SamplingRate, and that the delays are kept in Data.IR or Data.Delay"
        )
