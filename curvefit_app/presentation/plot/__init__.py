"""Plots as plain data (`marks`), built here and drawn by both the screen and the figure."""
