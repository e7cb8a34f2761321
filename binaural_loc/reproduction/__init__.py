"""The experiments of the AuralNet and BiL papers, run again."""
