"""A real ALSA input device named `ears`, served by a private PulseAudio, that hears whatever is played into it."""

import os
import signal
import subprocess

ASOUNDRC = 'pcm.ears { type pulse; device "ears.monitor"; hint { show on; description "Virtual ears" } }\n'


class VirtualMicrophone:
    def __init__(self, graph, home):
        self._graph, self._socket, self.server = graph, home / "socket", None
        (home / ".asoundrc").write_text(ASOUNDRC)
        self.env = {
            **os.environ,
            **dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(home)),
            "PULSE_SERVER": f"unix:{self._socket}",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus",
        }

    def plug(self):
        self.server = self._graph.run(
            "pulseaudio",
            "-n",
            "--daemonize=no",
            "--exit-idle-time=-1",
            "--use-pid-file=no",
            f"--load=module-native-protocol-unix socket={self._socket} auth-anonymous=1",
            "--load=module-null-sink sink_name=ears rate=48000 channels=2 format=s16le norewinds=1",
            env=self.env,
        )
        self._graph.wait(
            lambda: subprocess.run(["pactl", "info"], env=self.env, capture_output=True, check=False).returncode == 0
        )

    def unplug(self):
        if self.server:
            self.server.stop(signal.SIGKILL)

    def play(self, path):
        return self._graph.run("paplay", "-d", "ears", path, env=self.env)
