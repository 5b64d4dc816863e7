"""Random use of the real window, with checks of all that it shows."""
