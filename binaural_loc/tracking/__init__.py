"""Follow talkers in a fixed frame: the head's pose in time, identities, and front from back."""
