"""A small video at 10 frames a second, in which only a few frames are sharp."""

import cv2
import numpy as np

SHARP = (3, 10, 29, 32)
_BLURS = ((7, 1), (1, 7), (3, 3))


def video_frame(number, seed=0):
    """BGR of 160x96, which drifts to the left."""
    cells = np.random.default_rng(seed).integers(0, 160, (16, 80, 1), np.uint8)
    ground = (cells + np.uint8([0, 40, 90])).repeat(6, 0).repeat(6, 1)
    frame = np.ascontiguousarray(ground[:, number : number + 160])
    return frame if number in SHARP else cv2.blur(frame, _BLURS[number % 3])


def write_video(path, frames=35, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 10, (160, 96))
    for number in range(frames):
        writer.write(video_frame(number, seed))
    writer.release()
    return path
