"""A method run over many files, with one summary of them all."""
