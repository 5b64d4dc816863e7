"""The plate in the left pane, on which wells are chosen and described."""
