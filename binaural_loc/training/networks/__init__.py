"""Each network with its features. `forward` takes any number of steps and the state; ONNX gets it for one step."""
