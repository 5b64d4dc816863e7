"""Bytes become rows of cells: text files and workbooks."""
