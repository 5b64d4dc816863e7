"""The window's work with files: opening, saving, recovery, methods and exports."""
