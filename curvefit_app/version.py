"""The program's version, read by the build and named in every export."""

__version__ = "0.2.0"
