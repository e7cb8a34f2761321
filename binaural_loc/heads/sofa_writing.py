"""Writes a head as a SOFA file. That is netCDF-4, which is HDF5 with named dimensions."""

from datetime import datetime
from typing import BinaryIO

import h5py
import numpy as np

from binaural_loc.arrays import RATE, Array
from binaural_loc.geometry import to_azimuth_elevation
from binaural_loc.heads.sofa import CHANNELS

_CARTESIAN = {"Type": "cartesian", "Units": "metre"}
_FIXED = {
    "Conventions": "SOFA",
    "Version": "2.1",
    "SOFAConventions": "SimpleFreeFieldHRIR",
    "SOFAConventionsVersion": "1.0",
    "APIName": "binaural_loc",
    "APIVersion": "1",
    "DataType": "FIR",
    "RoomType": "free field",
    "Title": "A head learned by binaural-loc calibrate",
    "DatabaseName": "binaural_loc",
    "ListenerShortName": "robot",
    "AuthorContact": "unknown",
    "Organization": "unknown",
    "License": "No license provided, ask the author for permission",
}


def write_sofa(file: BinaryIO, directions: Array, responses: Array, channels: tuple[int, ...], comment: str) -> None:
    """`responses` are (directions, ears, taps) at RATE. Distances and the ears' places are nominal."""
    azimuth, elevation = np.degrees(to_azimuth_elevation(directions))
    sources = np.stack([azimuth % 360, elevation, np.ones(len(directions))], 1)
    variables = {
        "ListenerPosition": ("IC", [[0, 0, 0]], _CARTESIAN),
        "ListenerView": ("IC", [[1, 0, 0]], _CARTESIAN),
        "ListenerUp": ("IC", [[0, 0, 1]], {}),
        "ReceiverPosition": ("RCI", [[[0], [0.09], [0]], [[0], [-0.09], [0]]], _CARTESIAN),
        "EmitterPosition": ("ECI", [[[0], [0], [0]]], _CARTESIAN),
        "SourcePosition": ("MC", sources, {"Type": "spherical", "Units": "degree, degree, metre"}),
        "Data.IR": ("MRN", responses, {}),
        "Data.SamplingRate": ("I", [RATE], {"Units": "hertz"}),
        "Data.Delay": ("IR", [[0, 0]], {}),
    }
    now = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
    about = {"DateCreated": now, "DateModified": now, "Comment": comment, CHANNELS: " ".join(map(str, channels))}
    with h5py.File(file, "w", track_order=True) as sofa:
        _describe(sofa, _FIXED | about)
        for name, size in zip("ICEMRN", (1, 3, 1, *responses.shape), strict=True):
            scale = sofa.create_dataset(name, (size,), "f4")
            scale.make_scale(f"This is a netCDF dimension but not a netCDF variable.{size:10}")
        for name, (dimensions, values, attributes) in variables.items():
            dataset = sofa.create_dataset(name, data=np.asarray(values, float))
            _describe(dataset, attributes)
            for axis, dimension in zip(dataset.dims, dimensions, strict=True):
                axis.attach_scale(sofa[dimension])


def _describe(owner: h5py.HLObject, attributes: dict[str, str]) -> None:
    for name, text in attributes.items():
        owner.attrs[name] = np.bytes_(text)
