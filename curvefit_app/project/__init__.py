"""Settings, rows and columns become results; project and method files."""
