"""Curvefit from Python."""
