"""Whether a fit can be trusted: what each row does to it, and what its residuals show."""
