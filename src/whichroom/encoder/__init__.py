"""SigLIP 2: weights → ONNX graph → vectors."""

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
ENCODER_ID = f"{REPOSITORY}@{REVISION}"

SIDE = 224
PATCH = 16
GRID = SIDE // PATCH
WIDTH = 768
HEADS = 12
BLOCKS = 12
TEXT_TOKENS = 64
