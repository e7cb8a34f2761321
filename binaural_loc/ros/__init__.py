"""The ROS 2 side. The modules here are what every node shares."""
