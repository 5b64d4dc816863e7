"""Levenberg–Marquardt with variable projection, on a stack of problems at once."""
