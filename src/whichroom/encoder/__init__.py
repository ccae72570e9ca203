"""SigLIP 2: weights → ONNX graph → vectors. `encoders.py` lists the encoders."""
