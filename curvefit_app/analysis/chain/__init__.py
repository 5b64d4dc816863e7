"""Analyses whose data are the results of an earlier one."""
