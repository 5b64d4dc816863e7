"""Several files in one table, with one curve a file."""
