# One talker's direction of arrival. Angles are radians, in the frame of the audio (REP-103).

uint32 id                       # Stays the same while the talker speaks, moves and pauses.
float64 azimuth                 # Counter-clockwise from the front, from -pi to pi: +pi/2 is left.
float64 elevation               # Upward. 0 where it is unknown.
geometry_msgs/Vector3 direction # The same direction as a unit vector: x forward, y left, z up.
float64 confidence              # The probability that someone is talking there.
float64 front_probability       # The probability that they are in front. The angles are those of the likelier side.
float64 azimuth_std             # The standard deviation of the azimuth, given that side.
float64 elevation_std           # The standard deviation of the elevation. Infinite where it is unknown.
