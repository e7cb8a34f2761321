# What `head_turn.launch.py simulate:=true` sets. Its topics and frames are its own, so that no real robot takes them.
/**:
  ros__parameters:
    pan_joint: simulated_pan
    tilt_joint: simulated_tilt
    head_topic: simulated/joint_trajectory
    base_topic: simulated/cmd_vel
    base_frame: simulated_base
    frame_id: simulated_ears
    open_loop: true  # It starts at 0, and nothing else moves it. This matters only with feedback:=nothing.
