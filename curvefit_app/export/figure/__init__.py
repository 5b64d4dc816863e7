"""The plot as a PNG, SVG or PDF file, drawn with matplotlib."""
