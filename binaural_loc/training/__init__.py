"""The networks, their losses and their training. Only this package imports torch."""
