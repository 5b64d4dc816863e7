"""Microplates: grids of wells become one row a well, and kinetic reads one column a well."""
