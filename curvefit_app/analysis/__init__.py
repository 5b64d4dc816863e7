"""The stages from a table to results, and advice on those results."""
