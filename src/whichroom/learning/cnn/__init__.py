"""The papers' CNN recipes, on PyTorch and timm."""
