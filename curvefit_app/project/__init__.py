"""All that the user has chosen: datasets, settings, edits, methods and saved files."""
