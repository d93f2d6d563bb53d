"""Turbines in 3D, ray-traced with Mitsuba, for the bundled model to train on.

Lengths are in diameters of a blade's root. The hub is at the origin, y is up, and the rotor faces
along z.
"""
