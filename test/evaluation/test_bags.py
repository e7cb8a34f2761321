"""Bags as recorders leave them."""

import os
import re
import shutil
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import lz4.frame
import numpy as np
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from messages import STORES, audio, audio_info
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import get_types_from_msg

from binaural_loc.errors import InputError
from binaural_loc.io.bags import read_bag
from binaural_loc.io.streams import bag_stream
from scripts.tiny_bag import ROOT

CHUNKS = 200
SOUND = np.random.default_rng(0).integers(-999, 999, (CHUNKS, 800, 2)) / 32767
KINDS = [("MCAP", mode) for mode in ("NONE", "FILE", "MESSAGE", "STORAGE")]
KINDS += [("SQLITE3", mode) for mode in ("NONE", "FILE", "MESSAGE")]


def record(path, storage="MCAP", mode="NONE", layout="AudioDataStamped", chunks=range(CHUNKS)):
    store, writer = STORES[layout], Writer(path, version=9, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[mode], CompressionFormat.ZSTD)
    messages = [("/audio_info", audio_info(16000))] * (layout == "AudioDataStamped" and chunks[0] == 0)
    messages += [("/audio", audio(10 + n / 20, SOUND[n], 16000, layout)) for n in chunks]
    with writer:
        kinds = {topic: message.__msgtype__ for topic, message in messages}
        connections = {topic: writer.add_connection(topic, kind, typestore=store) for topic, kind in kinds.items()}
        for number, (topic, message) in enumerate(messages, chunks[0]):
            writer.write(connections[topic], number * 50_000_000, store.serialize_cdr(message, message.__msgtype__))
    return path


def storage_file(bag):
    return next(path for path in bag.iterdir() if path.name != "metadata.yaml")


def heard(path):
    """The numbers of the chunks that came back intact, and what was said to be lost."""
    losses = []
    chunks = {round(20 * (one.stamp_s - 10)): one for _, one in bag_stream(str(path), None, "", losses.append)}
    return [n for n, one in chunks.items() if np.allclose(one.pcm.samples, SOUND[n], atol=1e-5)], losses


@pytest.mark.parametrize(("storage", "mode"), KINDS)
def test_any_storage_is_read_whole_or_as_far_as_it_goes(tmp_path, storage, mode):
    bag = record(tmp_path / "bag", storage, mode, "AudioStamped" if mode == "MESSAGE" else "AudioDataStamped")
    file = storage_file(bag)
    assert heard(bag) == heard(file) == (list(range(CHUNKS)), [])
    os.truncate(file, file.stat().st_size * 2 // 3)
    numbers, (loss,) = heard(bag)
    assert numbers == list(range(len(numbers)))
    assert CHUNKS / 3 < len(numbers) < CHUNKS
    assert re.search(rf"{file.name}.* (\d+) of {CHUNKS} audio messages", loss)
    (bag / "metadata.yaml").unlink()  # As when the recorder is killed.
    assert heard(bag)[0] == numbers
    with pytest.raises(InputError, match="lost"):
        list(read_bag(str(bag)))


def test_a_cut_lz4_chunk_gives_its_start(tmp_path):
    whole = storage_file(record(tmp_path / "bag")).read_bytes()
    start = 17 + struct.unpack_from("<Q", whole, 9)[0]
    while whole[start] != 6:
        start += 9 + struct.unpack_from("<Q", whole, start + 1)[0]
    packed = lz4.frame.compress(whole[start + 49 :][: struct.unpack_from("<Q", whole, start + 41)[0]])
    body = bytes(28) + struct.pack("<I3sQ", 3, b"lz4", len(packed)) + packed
    (tmp_path / "cut.mcap").write_bytes(whole[:start] + struct.pack("<BQ", 6, len(body)) + body[: len(body) // 2])
    assert heard(tmp_path / "cut.mcap")[0][:60] == list(range(60))


def test_a_split_bag_is_read_in_order_and_outlives_a_missing_file(tmp_path):
    (bag := tmp_path / "split").mkdir()
    for part in range(12):
        storage_file(record(tmp_path / str(part), chunks=range(5 * part, 5 * part + 5))).rename(bag / f"a_{part}.mcap")
    assert heard(bag) == (list(range(60)), [])
    about = yaml.safe_load((tmp_path / "0" / "metadata.yaml").read_text())
    about["rosbag2_bagfile_information"]["relative_file_paths"] = [f"old/a_{part}.mcap" for part in range(12)]
    about["rosbag2_bagfile_information"]["topics_with_message_count"][1]["message_count"] = 60
    (bag / "metadata.yaml").write_text(yaml.dump(about))
    (bag / "a_3.mcap").unlink()
    numbers, (loss,) = heard(bag)
    assert numbers == [*range(15), *range(20, 60)]
    assert "a_3.mcap: No such file" in loss
    assert "55 of 60" in loss


def test_humbles_bag_has_no_definitions_and_may_have_a_log(tmp_path):
    bag = record(tmp_path / "bag", "SQLITE3")
    with closing(sqlite3.connect(storage_file(bag))) as database:
        database.executescript(
            "DROP TABLE message_definitions; ALTER TABLE topics DROP type_description_hash;"
            "UPDATE schema SET schema_version = 3; CREATE TABLE late AS SELECT * FROM messages WHERE id > 101;"
            "DELETE FROM messages WHERE id > 101; PRAGMA journal_mode = WAL;"
        )
        assert heard(bag / "bag.db3") == (list(range(100)), [])
        database.executescript("PRAGMA wal_autocheckpoint = 0; INSERT INTO messages SELECT * FROM late;")
        shutil.copytree(bag, tmp_path / "killed #1")
    assert heard(tmp_path / "killed #1") == (list(range(CHUNKS)), [])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.sampled_from(KINDS), st.floats(0, 1), st.binary(max_size=9))
def test_damage_gives_audio_or_one_clear_line(tmp_path, kind, share, junk):
    shutil.rmtree(tmp_path / "bag", ignore_errors=True)
    whole = (file := storage_file(record(tmp_path / "bag", *kind, chunks=range(20)))).read_bytes()
    place = round(share * len(whole))
    file.write_bytes(whole[:place] + (junk and junk + whole[place + len(junk) :]))
    losses = []
    try:
        count = sum(role == "audio" for role, *_ in read_bag(str(file.parent), complain=losses.append))
    except InputError as error:
        count, losses = 0, [str(error)]
    assert count == 20 or losses
    assert not any("\n" in loss for loss in losses)


def test_the_types_supplied_for_bags_are_the_packages_own():
    for file in Path(ROOT, "msg").glob("*.msg"):
        for name, fields in get_types_from_msg(file.read_text(), f"binaural_loc/msg/{file.stem}").items():
            assert STORES["AudioStamped"].fielddefs[name] == fields
