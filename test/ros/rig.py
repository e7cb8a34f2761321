"""Someone who talks without end into the virtual microphone, and the two nodes that listen."""

import time

import numpy as np
import soundfile
from bursts import HEAD, heard
from harness import Diagnostics, azimuths_deg, seconds

from binaural_loc.msg import DoaArray

AZIMUTH_DEG = 35
SRP = {"model": "srp", "head": HEAD}


class Rig:
    def __init__(self, graph, microphone, folder, talk=None, localizer=SRP):
        """`talk` is two seconds at 48 kHz, which repeat."""
        self._localizer = localizer
        self.graph, self.microphone, self._talk, self._player = graph, microphone, folder / "talk.wav", None
        soundfile.write(self._talk, np.tile(heard(AZIMUTH_DEG, 2, 48000) if talk is None else talk, (30, 1)), 48000)
        self.doas, self.diagnostics = graph.record(DoaArray, "doa"), Diagnostics(graph)
        self.start_capture()
        self.start_localizer()

    def start_capture(self, **given):
        self.capture = self.graph.start("capture_node", env=self.microphone.env, **{"device": "ears", **given})

    def start_localizer(self, **given):
        self.localizer = self.graph.start("localizer_node", **self._localizer, **given)

    def plug(self):
        self.microphone.plug()
        self.talk()

    def talk(self):
        if self._player is None or self._player.popen.poll() is not None:
            self._player = self.microphone.play(self._talk)

    def hear(self, reports=10):
        """The median azimuth of the next reports that are stamped after now."""
        start_s = time.time()

        def fresh():
            return azimuths_deg(doa for doa in self.doas if seconds(doa) > start_s)

        self.doas.clear()
        self.graph.wait(lambda: len(fresh()) >= reports, self.talk)
        return np.median(fresh())
