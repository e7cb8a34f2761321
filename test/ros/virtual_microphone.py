"""Real ALSA input devices, served by a private PulseAudio, that hear whatever is played into them.

`ears` takes any format. `wide` is the same sound on a card that has the left ear on channel 3 and the right on 1.
`six` is a card of its own, with six channels.
"""

import os
import signal
import subprocess

SIX = "front-left,front-right,rear-left,rear-right,front-center,lfe"
ASOUNDRC = """
pcm.ears { type pulse; device "ears.monitor"; hint { show on; description "Virtual ears" } }
pcm.wide { type pulse; device "wide"; hint { show on; description "Virtual array" } }
pcm.six { type pulse; device "six.monitor"; hint { show on; description "Virtual six" } }
"""


class VirtualMicrophone:
    def __init__(self, graph, home):
        self._graph, self._socket, self.server = graph, home / "socket", None
        self._players = []
        (home / ".asoundrc").write_text(ASOUNDRC)
        self.env = {
            **os.environ,
            **dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(home)),
            "PULSE_SERVER": f"unix:{self._socket}",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus",
        }

    def plug(self, *modules):
        self.server = self._graph.run(
            "pulseaudio",
            "-n",
            "--daemonize=no",
            "--exit-idle-time=-1",
            "--use-pid-file=no",
            f"--load=module-native-protocol-unix socket={self._socket} auth-anonymous=1",
            "--load=module-null-sink sink_name=ears rate=48000 channels=2 format=s16le norewinds=1",
            "--load=module-remap-source source_name=wide master=ears.monitor channels=4 remix=no "
            "master_channel_map=right,right,left,left channel_map=left,right,rear-left,rear-right",
            f"--load=module-null-sink sink_name=six rate=48000 channels=6 channel_map={SIX} format=s16le norewinds=1",
            *(f"--load={module}" for module in modules),
            env=self.env,
        )
        self._graph.wait(
            lambda: subprocess.run(["pactl", "info"], env=self.env, capture_output=True, check=False).returncode == 0
        )

    def unplug(self):
        for process in [*self._players, self.server] if self.server else []:
            process.stop(signal.SIGKILL)

    def recorders(self):
        """How many programs hold the device open."""
        command = ["pactl", "list", "short", "source-outputs"]
        return subprocess.run(command, env=self.env, capture_output=True, check=True).stdout.count(b"protocol-native")

    def play(self, path):
        self._players.append(self._graph.run("paplay", "-d", "ears", path, env=self.env))
        return self._players[-1]

    def play_six(self, samples, folder):
        """int16, (frames, 6), at 48 kHz."""
        samples.tofile(folder / "six.raw")
        options = ["--raw", "--rate=48000", "--channels=6", f"--channel-map={SIX}"]
        self._players.append(self._graph.run("pacat", "-d", "six", *options, folder / "six.raw", env=self.env))
