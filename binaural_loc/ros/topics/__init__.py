"""The messages that the nodes send and receive."""
