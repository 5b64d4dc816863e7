"""Values that are read off a fitted curve: slopes, areas, turning points and crossings."""
