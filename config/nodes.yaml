# Every parameter at its default. Copy this file, change it, and launch with params_file:=YOUR_COPY.
# It is written by `python -m scripts.reference`.
/**:
  ros__parameters:
    # steered, auralnet, bil, srp, or a model file.
    model: "steered"
    # auto (found by listening), human, pair:METRES (bare microphones), sphere:METRES (on a ball of that diameter), or a SOFA file.
    head: "auto"
    # The channels of the left and the right ear, counted from 0.
    channels: [0, 1]
    # How long a silent talker keeps their id.
    memory_s: 20.0
    # How long the robot's own speech rings on after it has stopped.
    speaking_tail_s: 0.5
    # How long one true on robot_speaking holds, unless it is repeated.
    longest_speech_s: 30.0
    # Azimuths in the head's frame, such as that of the robot's loudspeaker, that are never talkers.
    # ignore_azimuths_deg: []
    # Azimuths in the fixed frame, such as that of a television, that are never talkers.
    # ignore_fixed_azimuths_deg: []
    # How far to each side of an ignored azimuth to ignore.
    ignore_within_deg: 15.0
    # The microphones' stamped audio. audio_info lies in its namespace.
    audio_topic: "audio_stamped"
    # The frame between the ears (x forward, y left, z up), for audio that names none.
    frame_id: "ears"
    # The frame to track in. If the transforms lack it, their root is used.
    fixed_frame: "odom"
    # The joint that turns the head left and right.
    pan_joint: ""
    # The joint that tilts the head.
    tilt_joint: ""
    # Whether a positive pan angle looks right, against REP-103.
    pan_is_reversed: false
    # Whether a positive tilt angle looks up, against REP-103.
    tilt_is_reversed: false
    # How long the joints and the base take to follow a command.
    command_delay_s: 0.1
    # How far away markers, transforms and the target put a talker. Distance is not measured.
    talker_distance_m: 1.5
    # If given, each talker gets a transform, named by this and their id.
    talker_frame_prefix: ""
    # Whether to listen from the start, or only once ~/enable has been called.
    start_listening: true
    # Any part of the input device's name. Empty takes the system's default.
    device: ""
    # The rate to capture at. 0 takes the device's own.
    sample_rate: 0
    # A sound file to play in place of the device, or demo for the bundled scene.
    file: ""
    # Whether the file repeats. Otherwise the node ends with it.
    loop: false
    # Where commands for the named joints go.
    head_topic: "head_controller/joint_trajectory"
    # JointTrajectory, or Float64MultiArray (pan first, then tilt).
    head_message: "JointTrajectory"
    # Where speeds for the base go, such as cmd_vel. If empty, the base never turns.
    base_topic: ""
    # TwistStamped, or Twist, which Nav2 takes up to Jazzy.
    base_message: "TwistStamped"
    # The base's frame, which a TwistStamped names and the neck stands on.
    base_frame: "base_link"
    # Whether to move from the start, or only once ~/enable has been called.
    start_enabled: true
    # Talkers of less confidence draw no attention.
    min_confidence: 0.6
    # How long someone must talk before the head turns to them.
    onset_s: 0.1
    # The least time that the head stays with one talker.
    dwell_s: 1.0
    # How long someone must talk over the one being faced to take over.
    interrupt_s: 3.0
    # The head stays still for a talker this near to where it points.
    dead_band_deg: 8.0
    # How far to turn to tell ahead from behind. 0 never does.
    probe_deg: 7.0
    # The head's top speed, the base's share included.
    max_speed_deg_s: 120.0
    # The base's top speed.
    max_base_speed_deg_s: 60.0
    # How far the neck turns to the right.
    min_pan_deg: -80.0
    # How far the neck turns to the left.
    max_pan_deg: 80.0
    # How far the neck tilts up.
    max_look_up_deg: 30.0
    # How far the neck tilts down.
    max_look_down_deg: 20.0
    # Whether a neck without joint states may be trusted to start at 0, and to be moved by nothing else.
    open_loop: false
    # Everything holds still when the newest directions are older than this.
    stale_s: 0.6
    # What it tells of its motion: transforms, joint_states or nothing.
    feedback: "transforms"
    # The bag to replay. If empty, a live run is scored.
    bag: ""
    # The bag's audio topic, if it has several.
    topic: ""
    # How much of a live run to score. 0 goes on until Ctrl-C.
    duration_s: 0.0
    # A table of who talks when and where, or a folder of tables named after the recordings.
    truth: ""
    # Or a DoaArray topic that tells the truth. If no truth is given or found: truth.
    truth_topic: ""
    # Or the talkers' frames in the transforms, with commas between them.
    truth_frames: ""
    # A report this near in lateral angle is a hit.
    lateral_within_deg: 10.0
    # A report this near on the sphere is a hit.
    sphere_within_deg: 20.0
    # For this long after starting, a talker counts neither way.
    start_grace_s: 0.3
    # For this long after stopping, a talker counts neither way.
    end_grace_s: 1.0
    # Fail if a figure is lower, as in lateral_f1=80,recall=50.
    at_least: ""
    # Fail if a figure is higher, as in onset_delay_ms=400.
    at_most: ""
    # The HTML page to write. If empty: evaluation.html, with a number if that is taken.
    report: ""
