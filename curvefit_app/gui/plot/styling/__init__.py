"""The plot, changed where it is seen: its axes, curves, legend and texts."""
