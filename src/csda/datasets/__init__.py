"""Layouts, splits and checks of labelled photos; generated scenes."""
