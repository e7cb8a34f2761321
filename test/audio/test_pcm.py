import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from messages import STORES, header, make

from binaural_loc.audio.pcm import PORTAUDIO_TYPES, decode
from binaural_loc.errors import InputError
from binaural_loc.io.bags import PACKAGE

FRAMES = [[0.5, -0.25], [-1.0, 0.0]]
FORMATS = [
    "S8",
    "U8",
    *(kind + end for kind in ("S16", "U16", "S24", "U24", "S32", "F32", "F64") for end in ("LE", "BE")),
]


def decoded(data, sample_format, channels=2, coding="wave"):
    audio = make("audio_common_msgs/AudioData", np.frombuffer(data, np.uint8))
    info = make("audio_common_msgs/AudioInfo", channels, 44100, sample_format, 0, coding)
    return decode(make("audio_common_msgs/AudioDataStamped", header(0), audio), info)


def typed(flag, channels=2, **fields):
    data = [np.asarray(fields.get(name, []), name) for name in PORTAUDIO_TYPES.values()]
    parts = [("AudioData", *data), ("AudioInfo", flag, channels, 8000, 2)]
    parts = [make(f"audio_common_msgs/{name}", *values, layout="AudioStamped") for name, *values in parts]
    audio = make("audio_common_msgs/Audio", *parts, layout="AudioStamped")
    return decode(make("audio_common_msgs/AudioStamped", header(0), audio, layout="AudioStamped"))


@pytest.mark.parametrize("name", FORMATS)
def test_every_gstreamer_format_gives_the_same_samples(name):
    bits, order = int(name.strip("SUFLBE")), "big" if name.endswith("BE") else "little"
    if name[0] == "F":
        data = np.array(FRAMES, f"{'>' if order == 'big' else '<'}f{bits // 8}").tobytes()
    else:
        numbers = [int((value + (name[0] == "U")) * 2 ** (bits - 1)) for frame in FRAMES for value in frame]
        data = b"".join(number.to_bytes(bits // 8, order, signed=name[0] == "S") for number in numbers)
    pcm = decoded(data, name)
    assert (pcm.samples.tolist(), pcm.samples.dtype, pcm.sample_rate) == (FRAMES, np.float32, 44100)


@pytest.mark.parametrize(
    ("flag", "fields"),
    [
        (1, {"float32": [0.5, -0.25, -1, 0]}),
        (2, {"int32": [2**30, -(2**29), -(2**31), 0]}),
        (8, {"int16": [16384, -8192, -32768, 0]}),
        (16, {"int8": [64, -32, -128, 0]}),
        (32, {"uint8": [192, 96, 0, 128]}),
    ],
)
def test_every_portaudio_format_gives_the_same_samples(flag, fields):
    assert typed(flag, **fields).samples.tolist() == FRAMES


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: decoded(b"\xff\xfb\x90", "S16LE", 1, "mp3"), "'mp3'.*format:=wave channels:=2"),
        (lambda: decoded(b"1234", "S16LE", 1), "mono.*format:=wave channels:=2"),
        (lambda: decoded(b"1234", "S20LE"), "S20LE.*S16LE"),
        (lambda: decoded(b"123456", "S16LE"), "cannot hold 2 channels"),
        (lambda: typed(8, 1, int16=[1]), "mono.*channels:=2"),
        (lambda: typed(4), "format 4 is unknown"),
    ],
)
def test_what_carries_no_direction_is_refused_with_its_cure(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()


@given(st.binary(max_size=48), st.sampled_from(FORMATS) | st.text(max_size=6), st.integers(0, 6))
def test_any_bytes_give_frames_or_one_line(data, name, channels):
    try:
        pcm = decoded(data, name, channels)
    except InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert pcm.samples.shape[1] == channels
        assert pcm.samples.size * int(name.strip("SUFLBE")) == 8 * len(data)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        (PACKAGE + "AudioData", "a9742fba1567e649"),
        (PACKAGE + "AudioDataStamped", "6fc679d5a868ed68"),
        (PACKAGE + "AudioInfo", "b3494d204e513d2c"),
    ],
)
def test_the_field_lists_have_the_released_types_hashes(name, published):
    assert STORES["AudioDataStamped"].hash_rihs01(name).startswith(f"RIHS01_{published}")
