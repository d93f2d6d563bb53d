"""Scores by photo and site."""
