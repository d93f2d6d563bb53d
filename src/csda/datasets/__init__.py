"""Layouts, splits and checks of labelled photos."""
