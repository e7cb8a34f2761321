"""The closed loop through the real nodes. The test is the robot and the clock, so the machine's load cannot matter."""

import math
import os
import signal
from collections import deque

import numpy as np
import pytest
from bursts import HEAD, bursts, robot_among
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped, Twist, TwistStamped
from harness import Diagnostics, Feed, seconds
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory

from binaural_loc.attention.guard import Goal
from binaural_loc.audio.stamps import stamp_seconds
from binaural_loc.geometry import wrap
from binaural_loc.msg import Doa, DoaArray
from binaural_loc.ros.times import header_at, now_s
from binaural_loc.ros.topics.pose import transform
from binaural_loc.ros.topics.qos import LATCHED
from binaural_loc.simulation.robot import Emitter

STEP_S = 0.05


class Loop:
    """A robot with one talker. It reports its motion by `feedback`, `late_steps` behind its audio."""

    def __init__(self, graph, azimuth_deg, feedback="tf", late_steps=0, **given):
        self.graph, self.feedback, self.late_steps = graph, feedback, late_steps
        self.robot = robot_among(Emitter(bursts(4), math.radians(azimuth_deg)))
        self.sign = -1 if given.get("pan_is_reversed") else 1
        given = {"use_sim_time": True, "pan_joint": "neck", "base_topic": "cmd_vel", "head_topic": "neck", **given}
        self.localizer = graph.start("localizer_node", model="srp", head=HEAD, **given)
        self.turner = graph.start("head_turn_node", **given)

        self.necks = graph.record(Float64MultiArray if "head_message" in given else JointTrajectory, "neck")
        self.bases = graph.record(Twist if "base_message" in given else TwistStamped, "cmd_vel")
        self.commanded, self.targets = (
            graph.record(JointState, "commanded_angles"),
            graph.record(PointStamped, "head_target"),
        )
        self._clock = graph.publisher(Clock, "clock", subscribers=2)
        self._reports = graph.publisher(
            TFMessage if feedback == "tf" else JointState, feedback, subscribers=2 * (feedback != "nothing")
        )
        self._late, self._obeyed = deque(), 0
        if feedback == "tf":  # The ears are mounted a quarter turn from the neck's own frame, which faces right.
            mount = transform(header_at(0, "head"), "ears", (0, 0, 0.1), math.pi / 2, 0)
            graph.publisher(TFMessage, "tf_static", LATCHED, subscribers=2).publish(TFMessage(transforms=[mount]))
        self.feed = Feed(graph).connect()
        graph.wait(lambda: self.commanded and all(map(graph.node.count_publishers, ("neck", "cmd_vel"))), self._idle)

    @property
    def error_deg(self):
        return abs(math.degrees(wrap(self.robot.base_heading + self.robot.pan - self.robot.emitters[0].azimuth)))

    @property
    def base_speed(self):
        return getattr(self.bases[-1], "twist", self.bases[-1]).angular.z if self.bases else 0.0

    def run(self, duration_s, is_heard=True):
        """The robot's headings meanwhile, in degrees."""
        headings = []
        for _ in range(round(duration_s / STEP_S)):
            self._step(is_heard)
            headings.append(math.degrees(self.robot.base_heading + self.robot.pan))
        return np.array(headings)

    def _idle(self):
        self.feed.send_hiss()
        self._tick()

    def _tick(self):
        self._clock.publish(Clock(clock=header_at(self.feed.time_s, "").stamp))

    def _step(self, is_heard):
        robot, feed = self.robot, self.feed
        for neck in self.necks[self._obeyed :]:
            if isinstance(neck, Float64MultiArray):
                robot.follow(Goal(self.sign * neck.data[0], 0.0, 0.0))
            else:
                (point,) = neck.points
                robot.follow(Goal(self.sign * point.positions[0], 0.0, stamp_seconds(point.time_from_start)))
        self._obeyed = len(self.necks)
        robot.drive(self.base_speed)
        samples, end_s = robot.listen(STEP_S), feed.time_s + STEP_S
        self._report(end_s)
        self._clock.publish(Clock(clock=header_at(end_s, "").stamp))
        if is_heard:
            feed.send(samples)
            feed.catch_up(self.late_steps * STEP_S)
        else:
            feed.time_s = end_s
        self.graph.wait(lambda: abs(seconds(self.commanded[-1]) - end_s) < 1.5 * STEP_S, self._tick)

    def _report(self, time_s):
        robot = self.robot
        if self.feedback == "tf":
            base = transform(header_at(time_s, "odom"), "base_link", (0, 0, 0), robot.base_heading, 0)
            head = transform(header_at(time_s, "base_link"), "head", (0, 0, 1), robot.pan - math.pi / 2, 0)
            self._late.append(TFMessage(transforms=[base, head]))
        else:
            joints = {"name": ["wheel", "neck"], "position": [9.0, self.sign * robot.pan]}
            self._late.append(JointState(header=header_at(time_s, ""), **joints))
        if len(self._late) > self.late_steps:
            self._reports.publish(self._late.popleft())

    def check_facing(self):
        """It gets there, has front and back settled, and then holds still."""
        self.run(5)
        assert np.ptp(self.run(1)) < 3
        assert self.error_deg < 10
        assert next(doa for doa in reversed(self.feed.doas) if doa.sources).sources[0].front_probability > 0.9


@pytest.mark.parametrize(
    ("azimuth_deg", "given", "reference"),
    [
        (140, {}, "the frame 'odom', by transforms"),
        (-140, {"late_steps": 4}, "the frame 'odom', by transforms"),
        (-125, {"feedback": "joint_states", "pan_is_reversed": True}, "by joint states"),
        (
            150,
            {"feedback": "nothing", "head_message": "Float64MultiArray", "base_message": "Twist", "open_loop": True},
            "commanded",
        ),
    ],
    ids=["transforms", "late transforms", "joint states", "commanded angles"],
)
def test_bare_microphones_find_a_talker_behind(graph, azimuth_deg, given, reference):
    loop = Loop(graph, azimuth_deg, **given)
    loop.check_facing()
    assert reference in loop.localizer.lines("tracking in")[-1]
    assert abs(loop.robot.pan) <= math.radians(80) + 1e-6
    assert loop.base_speed == 0
    target = loop.targets[-1]
    assert target.header.frame_id == "ears"
    assert [target.point.x, target.point.y] == pytest.approx([1.5, 0], abs=0.3)


def test_lost_audio_stops_the_robot_until_it_returns(graph):
    loop = Loop(graph, 120, "joint_states", max_speed_deg_s=60)
    graph.wait(lambda: loop.run(STEP_S)[-1] > 15)
    identity = next(doa for doa in reversed(loop.feed.doas) if doa.sources).sources[0].id
    loop.run(1.2, is_heard=False)
    assert np.ptp(loop.run(4, is_heard=False)) < 0.1
    assert loop.base_speed == 0
    assert loop.error_deg > 20
    graph.wait(lambda: loop.turner.lines("holding still") and loop.localizer.lines("no audio arrives"))

    loop.check_facing()
    assert identity in [source.id for doa in loop.feed.doas[-20:] for source in doa.sources]


def test_a_jump_back_in_time_starts_afresh(graph):
    loop = Loop(graph, 130)
    graph.wait(lambda: loop.run(STEP_S)[-1] > 15)
    loop.feed.time_s -= 500
    loop.check_facing()
    assert seconds(loop.feed.doas[-1]) < 600


def test_random_poses_and_directions_never_command_past_the_limits(graph):
    loop, rng = Loop(graph, 60), np.random.default_rng(0)
    kinds = {"tf": TFMessage, "joint_states": JointState, "doa": DoaArray}
    publishers = [graph.publisher(kind, topic, subscribers=2) for topic, kind in kinds.items()]

    def numbers(count):
        return rng.choice([0, 0.7, 0.7, 1, 1, -3, 1e308, math.inf, -math.inf, math.nan], count).tolist()

    def names(count):
        return rng.choice(["", "neck", "ears", "/head", "base_link", "odom"], count).tolist()

    for _ in range(100):
        header = header_at(loop.feed.time_s + STEP_S / 2, "ears")
        frame = transform(header_at(header.stamp.sec, *names(1)), *names(1), numbers(3), 0, 0)
        turn = frame.transform.rotation
        turn.x, turn.y, turn.z, turn.w = numbers(4)
        joints = JointState(header=header, name=names(rng.integers(4)), position=numbers(rng.integers(4)))
        fields = ("azimuth", "elevation", "confidence", "front_probability", "azimuth_std", "elevation_std")
        doas = [Doa(id=number, **dict(zip(fields, numbers(6), strict=True))) for number in range(3)]
        messages = TFMessage(transforms=[frame]), joints, DoaArray(header=header, sources=doas)
        for publisher, message in zip(publishers, messages, strict=True):
            publisher.publish(message)
        loop.run(STEP_S, is_heard=False)
    assert loop.necks
    assert all(abs(neck.points[0].positions[0]) <= math.radians(80) + 1e-6 for neck in loop.necks)
    assert all(abs(base.twist.angular.z) <= math.radians(60) + 1e-6 for base in loop.bases)
    assert np.isfinite([[target.point.x, target.point.y, target.point.z] for target in loop.targets]).all()
    start_s = loop.feed.time_s
    graph.wait(lambda: seconds(loop.feed.doas[-1]) > start_s, loop.feed.send_hiss)
    assert (loop.turner.stop(), loop.localizer.stop()) == (0, 0)


def test_the_service_enables_a_parameter_slows_and_ctrl_c_stops_the_base(graph):
    loop = Loop(graph, 130, start_enabled=False, max_pan_deg=10, max_base_speed_deg_s=20)
    assert not loop.run(2).any()
    assert loop.targets
    assert not loop.necks + loop.bases

    assert graph.call(SetBool, "head_turn_node/enable", data=True).success
    graph.wait(lambda: loop.run(STEP_S)[-1] > 20)
    assert loop.necks[-1].joint_names == ["neck"]
    assert loop.base_speed == pytest.approx(math.radians(20))
    assert graph.set("head_turn_node", max_base_speed_deg_s=5).successful
    graph.wait(lambda: loop.run(STEP_S).any() and loop.base_speed == pytest.approx(math.radians(5)))
    assert loop.turner.stop() == 0
    graph.wait(lambda: loop.base_speed == 0)


@pytest.mark.parametrize(
    "number", [signal.SIGHUP, signal.SIGTERM, signal.SIGQUIT, signal.SIGTSTP], ids=lambda one: one.name
)
def test_every_signal_that_can_be_caught_stops_the_base(graph, number):
    node = graph.start("head_turn_node", base_topic="cmd_vel")
    speeds, doas = graph.record(TwistStamped, "cmd_vel"), graph.publisher(DoaArray, "doa")
    graph.wait(lambda: speeds and speeds[-1].twist.angular.z, lambda: doas.publish(talker_now(graph)))
    node.popen.send_signal(number)
    graph.wait(lambda: not speeds[-1].twist.angular.z, lambda: doas.publish(talker_now(graph)))
    if number == signal.SIGTSTP:
        graph.wait(lambda: os.waitpid(node.popen.pid, os.WUNTRACED | os.WNOHANG)[0])
        node.popen.send_signal(signal.SIGCONT)
    else:
        assert node.status() == 0


def test_a_simulated_clock_that_stops_does_not_leave_the_base_turning(graph):
    loop = Loop(graph, 130, max_pan_deg=10)
    graph.wait(lambda: loop.run(STEP_S)[-1] > 20)
    assert loop.base_speed
    graph.wait(lambda: loop.base_speed == 0)


def talker_now(graph):
    return DoaArray(header=header_at(now_s(graph.node), "ears"), sources=[Doa(id=1, azimuth=2.0, confidence=0.9)])


def test_controllers_that_are_missing_or_of_another_type_and_an_unknown_neck_are_diagnosed(graph):
    graph.start(
        "head_turn_node", base_topic="cmd_vel", pan_joint="pan", head_topic="neck", head_message="Float64MultiArray"
    )
    graph.record(Twist, "cmd_vel")
    diagnostics, doas = Diagnostics(graph), graph.publisher(DoaArray, "doa")

    def talk():
        doas.publish(talker_now(graph))

    said = diagnostics.next("head_turn_node", DiagnosticStatus.ERROR, "set base_message:=Twist", talk).message
    assert f"nothing subscribes to {graph.namespace}/neck" in said
    assert "open_loop:=true" in said
    necks, joints = graph.record(Float64MultiArray, "neck"), graph.publisher(JointState, "joint_states")
    graph.wait(lambda: "nothing subscribes" not in diagnostics.next("head_turn_node", nudge=talk).message)
    assert not necks
    graph.wait(lambda: necks, lambda: (joints.publish(JointState(name=["pan"], position=[-1.0])), talk()))
    assert necks[0].data[0] == pytest.approx(-1, abs=0.15)


def test_nothing_is_driven_until_it_is_named(graph):
    graph.start("head_turn_node")
    topics = graph.wait(
        lambda: (
            ("head_turn_node", graph.namespace) in graph.node.get_node_names_and_namespaces()
            and graph.node.count_subscribers("doa")
            and graph.node.get_publisher_names_and_types_by_node("head_turn_node", graph.namespace)
        )
    )
    kinds = {kind for _, (kind,) in topics}
    assert "geometry_msgs/msg/PointStamped" in kinds
    assert not [kind for kind in kinds if "Twist" in kind or "Trajectory" in kind or "MultiArray" in kind]
