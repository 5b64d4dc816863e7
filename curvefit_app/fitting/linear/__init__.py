"""Models that are linear in their coefficients, solved from one pass over the rows."""
