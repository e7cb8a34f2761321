"""For each model: what it learns from a scene, its loss, and the graphs that it ships."""
