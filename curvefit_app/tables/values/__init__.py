"""Cells become numbers, times and labels."""
