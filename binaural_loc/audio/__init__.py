"""From recordings, devices and messages to blocks of two ears."""
