"""Running sentence models on onnxruntime."""
