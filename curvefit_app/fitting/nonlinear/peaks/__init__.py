"""Peaks on a baseline: their shapes, the search for them, and the limits that they keep to."""
