"""Finds the panels and the curves on a page of whorl-plot, and the frames of a movie."""

import imageio_ffmpeg
import numpy as np

SMALL = ("--fps", "5", "--size", "2.41", "1.81")  # H.264 does not allow these odd numbers of pixels


def frames_of(path):
    details, *frames = imageio_ffmpeg.read_frames(str(path), output_params=["-r", "5"])
    width, height = details["size"]
    return details, [np.frombuffer(f, np.uint8).reshape(height, width, 3) / 255 for f in frames]


def panels(figure):
    """The axes, by the first word of their titles."""
    return {axes.get_title("left").split()[0].rstrip(","): axes for axes in figure.axes}


def curves(axes, label):
    return [line.get_xydata().T for line in axes.get_lines() if line.get_label() == label]
