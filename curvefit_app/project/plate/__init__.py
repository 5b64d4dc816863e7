"""A table's wells, and the map that says what they hold."""
