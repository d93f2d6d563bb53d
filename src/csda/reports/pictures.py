"""Pictures inside pages. They carry no metadata, and so no GPS."""

import base64

import numpy as np

from csda.photos.jpeg import encode_jpeg


def picture_uri(rgb: np.ndarray) -> str:
    return data_uri("image/jpeg", encode_jpeg(rgb))


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
