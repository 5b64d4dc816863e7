"""Profile intervals: how far each value can move, with the rest refitted, within an RSS limit."""
