"""The installed nodes as processes, and a node of the test's own to talk to them."""

import array
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import rclpy
from ament_index_python.packages import get_package_prefix
from audio_common_msgs.msg import AudioDataStamped, AudioInfo
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter

from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.msg import DoaArray
from binaural_loc.ros.times import header_at
from binaural_loc.ros.topics.qos import LATCHED

PREFIX = Path(get_package_prefix("binaural_loc"))
CONFIG = PREFIX / "share" / "binaural_loc" / "config"
PATIENCE_S = 180
"""Only a failing test waits this long."""


class Process:
    def __init__(self, command, log, env=None):
        self._log = log
        with log.open("w") as file:
            # Under nohup, or in the background of a script, a child would inherit ignored signals.
            command = ["env", "--default-signal", *command]
            self.popen = subprocess.Popen(command, stdout=file, stderr=subprocess.STDOUT, env=env)

    @property
    def output(self):
        return self._log.read_text()

    def lines(self, text):
        return [line for line in self.output.splitlines() if text in line]

    @property
    def children(self):
        pid = self.popen.pid
        return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]

    def status(self):
        return self.popen.wait(PATIENCE_S)

    def stop(self, number=signal.SIGINT):
        self.popen.send_signal(number)
        try:
            return self.status()
        finally:
            self.popen.kill()


class Graph:
    """Everything lives in one namespace, /tf and /clock included, so that no test hears another."""

    def __init__(self, namespace, folder):
        self.namespace, self._folder, self.processes = namespace, folder, []
        self.node = rclpy.create_node("test", namespace=namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def run(self, *command, env=None):
        self.processes.append(Process(command, self._folder / f"{len(self.processes)}.log", env))
        return self.processes[-1]

    def ros_args(self):
        remaps = [
            f"__ns:={self.namespace}",
            *(f"/{name}:={name}" for name in ("tf", "tf_static", "clock", "diagnostics")),
        ]
        return ["--ros-args", *(f for remap in remaps for f in ("-r", remap))]

    def start(self, executable, params_file="nodes.yaml", env=None, **parameters):
        """As the launch files do: the parameter file, then the overrides."""
        overrides = self._folder / f"{len(self.processes)}.yaml"
        values = "".join(f"    {name}: {value}\n" for name, value in {"use_sim_time": False, **parameters}.items())
        overrides.write_text(f"{self.namespace}/{executable}:\n  ros__parameters:\n{values}")
        options = ["--params-file", CONFIG / params_file, "--params-file", overrides]
        return self.run(PREFIX / "lib" / "binaural_loc" / executable, *self.ros_args(), *options, env=env)

    def record(self, kind, topic, qos=1000):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def publisher(self, kind, topic, qos=100, subscribers=1):
        publisher = self.node.create_publisher(kind, topic, qos)
        self.wait(lambda: publisher.get_subscription_count() >= subscribers)
        return publisher

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.wait(client.service_is_ready)
        futures = []  # A reply is lost if the server has not yet discovered the client.
        self.wait(
            lambda: any(future.done() for future in futures),
            lambda: futures.append(client.call_async(kind.Request(**fields))),
        )
        return next(future for future in futures if future.done()).result()

    def set(self, node, **values):
        request = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        return self.call(SetParametersAtomically, f"{node}/set_parameters_atomically", parameters=request).result

    def linger(self, seconds):
        until = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > until)

    def wait(self, condition, nudge=None):
        """Spin until `condition()` is true. `nudge` is called at once, then again whenever it seems to be lost."""
        deadline, nudge_at = time.monotonic() + PATIENCE_S, 0
        while not (result := condition()):
            has_failed = time.monotonic() > deadline or any(one.popen.poll() == 1 for one in self.processes)
            assert not has_failed, "\n".join(one.output[-3000:] for one in self.processes)
            if nudge and time.monotonic() > nudge_at:
                nudge()
                nudge_at = time.monotonic() + 0.1
            self._executor.spin_once(0.02)
        return result

    def close(self):
        for process in self.processes:
            process.stop()
        self._executor.shutdown()
        self.node.destroy_node()


class Diagnostics:
    def __init__(self, graph):
        self._graph, self._arrays = graph, graph.record(DiagnosticArray, "diagnostics")

    def next(self, node, level=None, words="", nudge=None):
        """The node's next status that has this level, and these words in its message."""
        self._arrays.clear()

        def find():
            statuses = (one for array in self._arrays for one in array.status if one.name.endswith(f"/{node}"))
            return next((one for one in statuses if level in (None, one.level) and words in one.message), None)

        return self._graph.wait(find, nudge)

    def values(self, node, *conditions, **more):
        return {pair.key: pair.value for pair in self.next(node, *conditions, **more).values}


class Feed:
    """Audio as ros-drivers' audio_capture sends it, as fast as a localizer_node answers."""

    def __init__(self, graph, rate=16000, frame="", info_qos=LATCHED, namespace="", **info):
        self.graph, self.rate, self.frame, self.time_s = graph, rate, frame, 1000.0
        self.doas = graph.record(DoaArray, "doa")
        self._info = AudioInfo(
            **{"channels": 2, "sample_rate": rate, "sample_format": "S16LE", "coding_format": "wave", **info}
        )
        self._infos = graph.publisher(AudioInfo, f"{namespace}audio_info", info_qos)
        self._audio = graph.publisher(AudioDataStamped, f"{namespace}audio_stamped")

    def message(self, samples):
        message = AudioDataStamped(header=header_at(self.time_s, self.frame))
        is_float = self._info.sample_format == "F32LE"
        data = samples.astype("<f4") if is_float else np.round(32767 * samples.clip(-1, 1)).astype("<i2")
        message.audio.data = array.array("B", data.tobytes())
        return message

    def publish(self, message):
        self._audio.publish(message)

    def change(self, **info):
        """Announce another format."""
        for name, value in info.items():
            setattr(self._info, name, value)
        self.rate = self._info.sample_rate
        self._infos.publish(self._info)

    def send(self, samples):
        self.publish(self.message(samples))
        self.time_s += len(samples) / self.rate

    def send_hiss(self):
        self._infos.publish(self._info)
        self.send(
            np.random.default_rng(round(self.time_s * 20)).normal(0, 1e-4, (self.rate // 20, self._info.channels))
        )

    def connect(self):
        self.graph.wait(lambda: self.doas, self.send_hiss)
        self.catch_up()
        return self

    def catch_up(self, lag_s=0.0):
        self.graph.wait(lambda: self.doas and -0.01 < self.time_s - seconds(self.doas[-1]) < lag_s + 0.01)

    def play(self, samples):
        """The answers to these samples, which last a multiple of 50 ms."""
        before = len(self.doas)
        for chunk in np.split(samples, 20 * len(samples) // self.rate):
            self.send(chunk)
            self.catch_up()
        return self.doas[before:]


def seconds(message):
    return stamp_seconds(message.header.stamp)


def azimuths_deg(doas):
    return np.degrees([source.azimuth for message in doas for source in message.sources])
