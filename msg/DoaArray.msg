# Who talks at one moment.

std_msgs/Header header # The time of the newest sample used, and the frame of the audio.
Doa[] sources          # Strongest first. Empty in silence.
