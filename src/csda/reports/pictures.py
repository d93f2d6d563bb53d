"""Pictures as files, and inside pages. They carry no metadata, and so no GPS."""

import base64

import numpy as np
import simplejpeg


def jpeg(rgb: np.ndarray, quality: int = 85) -> bytes:
    """From 8-bit RGB of shape (H, W, 3)."""
    content: bytes = simplejpeg.encode_jpeg(np.ascontiguousarray(rgb), quality, "RGB", "420")
    return content


def picture_uri(rgb: np.ndarray) -> str:
    return data_uri("image/jpeg", jpeg(rgb))


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
