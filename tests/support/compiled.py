"""Compile exported C as strictly as a firmware build would, and call it."""

import ctypes
import subprocess


def compiled(source):
    """A function of a C function's name and its arguments."""
    library = source.with_suffix(".so")
    strict = "-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"
    subprocess.run(["gcc", *strict, "-shared", "-fPIC", source, "-o", library, "-lm"], check=True)
    loaded = ctypes.CDLL(str(library))

    def call(name, *arguments):
        function = getattr(loaded, name)
        function.restype = ctypes.c_double
        return function(*map(ctypes.c_double, arguments))

    return call
