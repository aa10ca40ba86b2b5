cp docs/poisson.onnx trained.onnx
sobolev export trained.onnx -o weights.safetensors
