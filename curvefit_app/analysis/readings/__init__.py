"""The readings stage: standards judged and rejected, and unknowns read off the curve."""
