"""How much each row counts, and the refits for weights that depend on the curve."""
