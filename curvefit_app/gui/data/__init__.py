"""The data table and the choice of columns."""
