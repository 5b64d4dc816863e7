"""Starting values, found from the data so that the user need not give any."""
