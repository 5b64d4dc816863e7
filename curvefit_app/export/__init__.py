"""Results become text, tables, figures and reports."""
