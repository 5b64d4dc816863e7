"""Project files, their migrations, and writes that are whole or not at all."""
