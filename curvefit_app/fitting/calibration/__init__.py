"""Reading x off a fitted curve: unknowns, standards and detection limits."""
