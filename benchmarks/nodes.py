"""The installed capture and localiser nodes, with their defaults, on a virtual microphone at 48 kHz.

    source scripts/workspace.sh && build_test_workspace
    python benchmarks/nodes.py cost     # CPU and memory beside two bare rclpy nodes, and latency
    python benchmarks/nodes.py faults   # how soon directions resume, and the lag on a starved CPU
    python benchmarks/nodes.py soak     # half an hour on a card whose clock is 200 ppm fast

It needs PulseAudio, and Jazzy or later for the times at which messages were sent.
"""

import argparse
import itertools
import os
import re
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
import soundfile
import soxr
from audio_common_msgs.msg import AudioDataStamped
from std_srvs.srv import SetBool

sys.path += [str(Path(__file__).parents[1] / "test" / folder) for folder in ("ros", "core")]
from harness import Diagnostics, Graph, Process, seconds
from rig import Rig
from virtual_microphone import VirtualMicrophone

from binaural_loc.arrays import Array
from binaural_loc.msg import DoaArray
from binaural_loc.ros.nodes.capture import DEMO

RATE, CHUNK_S, WARM_UP_S, DRIFT = 48000, 0.05, 15, 200e-6


def demo() -> Array:
    samples, rate = soundfile.read(DEMO)
    return soxr.resample(samples, rate, RATE)


def family(*processes: Process) -> list[int]:
    return [pid for process in processes for pid in (process.popen.pid, *process.children)]


def cpu_s(pid: int) -> float:
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def distinct_mb(pids: list[int]) -> float:
    """What these processes hold together, with a library that several of them map counted once."""
    own_kb, mapped_kb = 0, {}
    pattern = re.compile(r"^\w+-\w+ \S+ (\S+ \S+ \S+).*?^Rss: +(\d+).*?^Anonymous: +(\d+)", re.MULTILINE | re.DOTALL)
    for pid in pids:
        for part_of_file, resident, anonymous in pattern.findall(Path(f"/proc/{pid}/smaps").read_text()):
            own_kb += int(anonymous)
            mapped_kb[part_of_file] = max(mapped_kb.get(part_of_file, 0), int(resident) - int(anonymous))
    return (own_kb + sum(mapped_kb.values())) * 1024 / 1e6


def watch(graph: Graph, kind: Any, topic: str, keep: Callable[[Any], Any] = seconds) -> list[tuple[Any, float]]:
    """Something of each message, and when it was sent. So the watcher's own delays count for nothing."""
    seen: list[tuple[Any, float]] = []
    graph.node.create_subscription(
        kind, topic, lambda message, info: seen.append((keep(message), info["source_timestamp"] / 1e9)), 1000
    )
    return seen


def linger(graph: Graph, duration_s: float, nudge: Callable[[], None] = lambda: None) -> None:
    for _ in range(round(duration_s)):
        nudge()
        graph.linger(1)


def cost(graph: Graph, microphone: VirtualMicrophone, folder: Path, duration_s: float) -> None:
    soundfile.write(folder / "demo.wav", np.resize(demo(), (round((duration_s + 2 * WARM_UP_S) * RATE), 2)), RATE)
    microphone.plug()
    ours = [
        graph.start("capture_node", env=microphone.env, device="ears", sample_rate=RATE),
        graph.start("localizer_node"),
    ]
    script, elsewhere = Path(__file__).with_name("bare_nodes.py"), ["--ros-args", "-r", "__ns:=/bare"]
    bare = [graph.run(sys.executable, script, role, *elsewhere) for role in ("capture", "localizer")]
    seen = {
        name: (watch(graph, AudioDataStamped, f"{space}audio_stamped"), watch(graph, DoaArray, f"{space}doa"))
        for name, space in (("ours", ""), ("bare", "/bare/"))
    }
    graph.wait(lambda: all(doas for _, doas in seen.values()))
    microphone.play(folder / "demo.wav")
    linger(graph, WARM_UP_S)

    names = ["capture_node", "its PortAudio", "localizer_node", "bare capture", "bare localizer"]
    pids, start_s = family(*ours, *bare), time.time()
    before = np.array([cpu_s(pid) for pid in pids])
    linger(graph, duration_s)
    shares = 100 * ([cpu_s(pid) for pid in pids] - before) / (time.time() - start_s)
    memory = [resident_mb(pid) for pid in pids]
    for name, share, megabytes in zip(names, shares, memory, strict=True):
        print(f"{name:16} {share:5.2f}% of a core {megabytes:5.0f} MB")
    print(f"ours: {shares[:3].sum() / shares[3:].sum():.2f} times the bare nodes' CPU")
    print(f"ours: {sum(memory[:3]):.0f} MB, or {distinct_mb(pids[:3]):.0f} MB with shared libraries counted once")

    for name, (audio, doas) in seen.items():
        (stamps, sent), answers = np.transpose(audio), np.array([doa for doa in doas if doa[1] > start_s])
        newest = np.searchsorted(stamps, answers[:, 0] + (-CHUNK_S if name == "ours" else 0) - CHUNK_S / 2)
        latencies_ms = 1000 * (answers[:, 1] - sent[newest.clip(max=len(sent) - 1)])
        median, worst = np.percentile(latencies_ms, [50, 99])
        print(f"{name}: from sending audio to sending doa, median {median:.1f} ms, 99th percentile {worst:.1f} ms")


def faults(graph: Graph, microphone: VirtualMicrophone, folder: Path, duration_s: float) -> None:
    rig = Rig(graph, microphone, folder, demo()[RATE : 3 * RATE], {})
    doas = watch(graph, DoaArray, "doa", lambda message: (seconds(message), len(message.sources)))

    def to_server(number: int) -> Callable[[], None]:
        return lambda: microphone.server.popen.send_signal(number)

    def enable(is_on: bool) -> Callable[[], None]:
        return lambda: graph.call(SetBool, "capture_node/enable", data=is_on)

    cases = {
        "unplugged": (microphone.unplug, rig.plug),
        "frozen": (to_server(signal.SIGSTOP), to_server(signal.SIGCONT)),
        "paused": (enable(False), enable(True)),
        "capture_node killed": (lambda: rig.capture.stop(signal.SIGKILL), rig.start_capture),
        "localizer_node killed": (lambda: rig.localizer.stop(signal.SIGKILL), rig.start_localizer),
    }

    def time_return(mend: Callable[[], None]) -> float:
        doas.clear()
        mend()
        start_s = time.time()
        return graph.wait(lambda: [sent - start_s for (stamp, n), sent in doas if n and stamp > start_s], rig.talk)[0]

    graph.wait(lambda: rig.capture.lines("ERROR") and rig.localizer.lines("ERROR"))
    print(f"{'missing at start':22} {time_return(rig.plug):.2f} s")
    for name, (harm, mend) in cases.items():
        times = []
        for away_s in (0.5, 1.1, 3.0):
            harm()
            graph.linger(away_s)
            times.append(time_return(mend))
        print(f"{name:22} {min(times):.2f} to {max(times):.2f} s")

    # One core, shared with a busy loop that the scheduler prefers 36 to 1.
    core = {max(os.sched_getaffinity(0))}
    hog = graph.run(sys.executable, "-c", "while True: pass")
    os.sched_setaffinity(hog.popen.pid, core)
    for thread in Path(f"/proc/{rig.localizer.popen.pid}/task").iterdir():
        os.sched_setaffinity(int(thread.name), core)
        os.setpriority(os.PRIO_PROCESS, int(thread.name), 16)
    doas.clear()
    before_s = cpu_s(rig.localizer.popen.pid)
    try:
        linger(graph, duration_s, rig.talk)
        share = 100 * (cpu_s(rig.localizer.popen.pid) - before_s) / duration_s
    finally:
        hog.stop(signal.SIGKILL)
    lags = [sent - stamp for (stamp, _), sent in doas]
    values = rig.diagnostics.values("localizer_node")
    print(f"starved to {share:.1f}% of a core: lag {np.median(lags):.2f} s median, {max(lags):.2f} s at most")
    print(f"of {duration_s:.0f} s, {values['dropped_s']} were dropped and {values['lost_s']} lost")


def be_a_card(pipe: Path, loop: Array, start_s: float) -> None:
    """Deliver 10 ms at a time, each as its last sample falls due."""
    blocks = np.split(loop, len(loop) // (RATE // 100))
    with suppress(BrokenPipeError), pipe.open("wb", buffering=0) as file:
        for number, block in enumerate(itertools.cycle(blocks), 1):
            time.sleep(max(start_s + number / 100 / (1 + DRIFT) - time.time(), 0))
            file.write(block.tobytes())


def soak(graph: Graph, microphone: VirtualMicrophone, folder: Path, duration_s: float) -> None:
    samples = demo()
    loop = np.round(32767 * samples[: len(samples) // RATE * RATE]).astype("<i2")
    microphone.plug(f"module-pipe-source source_name=card file={folder / 'card'} rate={RATE} channels=2 format=s16le")
    start_s, twice = time.time(), 2 * loop.tobytes()
    threading.Thread(target=be_a_card, args=[folder / "card", loop, start_s], daemon=True).start()
    env = {**microphone.env, "PULSE_SOURCE": "card"}
    nodes = [graph.start("capture_node", env=env, device="pulse", sample_rate=RATE), graph.start("localizer_node")]

    # Each chunk is found, bit for bit, in what the card sent. That gives the true time of its first sample.
    place = 0

    def find(chunk: AudioDataStamped) -> tuple[float, int]:
        nonlocal place
        place = twice.find(chunk.audio.data, max(place, 0) % loop.nbytes)
        return seconds(chunk), place

    audio = watch(graph, AudioDataStamped, "audio_stamped", find)
    doas, diagnostics = watch(graph, DoaArray, "doa", lambda one: len(one.sources)), Diagnostics(graph)
    linger(graph, WARM_UP_S)
    before, memory = [diagnostics.values(name) for name in ("capture_node", "localizer_node")], []
    del audio[:], doas[:]
    linger(graph, duration_s, lambda: memory.append([resident_mb(pid) for pid in family(*nodes)]))
    after = [diagnostics.values(name) for name in ("capture_node", "localizer_node")]

    stamps, places = np.transpose([chunk for chunk, _ in audio])
    frames, loop_s = places // 4, len(loop) / RATE / (1 + DRIFT)
    errors_ms = 1000 * ((stamps - start_s - frames / RATE / (1 + DRIFT) + loop_s / 2) % loop_s - loop_s / 2)
    gaps = np.count_nonzero(np.diff(frames) % len(loop) != round(CHUNK_S * RATE))
    print(f"{len(audio)} chunks, {sum(places < 0)} altered, {gaps} gaps; {len(doas)} updates, ", end="")
    print(f"{sum(count > 0 for count, _ in doas)} with a talker")
    least, median, most = np.percentile(errors_ms, [0, 50, 100])
    print(f"stamps are {least:.1f} to {most:.1f} ms after the true time, with a median of {median:.1f}")
    for name, sizes in zip(["capture_node", "its PortAudio", "localizer_node"], np.transpose(memory), strict=True):
        print(f"{name:16} {sizes[0]:.1f} MB at first, at most {100 * (sizes.max() / sizes[0] - 1):.1f}% more")
    print("before:", *before, "after:", *after, "logs:", *(node.output for node in nodes), sep="\n")


def main() -> None:
    runs = {"cost": (cost, 30), "faults": (faults, 20), "soak": (soak, 1800)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=runs)
    parser.add_argument("--seconds", type=float, help="how long to measure")
    args = parser.parse_args()
    run, duration_s = runs[args.what]
    rclpy.init(signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
    with tempfile.TemporaryDirectory() as name, closing(Graph("/benchmark", Path(name))) as graph:
        microphone = VirtualMicrophone(graph, Path(name))
        try:
            run(graph, microphone, Path(name), args.seconds or duration_s)
        finally:
            microphone.unplug()


if __name__ == "__main__":
    main()
