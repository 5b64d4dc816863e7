"""Curves that share parameters: one joint fit, whether they differ, and their potencies."""
