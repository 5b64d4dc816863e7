"""A fit's equation as text, as a spreadsheet's formula and as code."""
