"""Runs the ONNX export of every network."""
import onnxruntime

from reference import networks

for network in networks():
    x = network.points(2000)
    y, = onnxruntime.InferenceSession(network.export(".onnx")).run(None, {"x": x})
    assert y.dtype == network.precision
    network.require(x, y)
