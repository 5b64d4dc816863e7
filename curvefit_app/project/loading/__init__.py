"""From a file to an analysis: with a first guess, a method, or the last file's settings."""
