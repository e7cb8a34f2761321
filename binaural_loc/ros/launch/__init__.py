"""What the launch files share. `ros2 launch` runs on the system's Python, so nothing from pip is imported here."""
