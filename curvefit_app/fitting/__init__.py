"""Numbers only: no files, tables or windows."""
