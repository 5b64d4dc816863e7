"""Changes that a user makes. Each takes an analysis and gives a new one."""
