"""Rows become tables: where each begins and ends, and what its columns are called."""
