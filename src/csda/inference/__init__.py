"""From a photo to its result, without PyTorch."""
