"""The tables of results, each made as a `Sheet` that the window and every export can show."""
