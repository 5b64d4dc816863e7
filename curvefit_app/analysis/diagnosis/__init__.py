"""Whether to trust a result, and what to fit instead: residuals, notices, advice and Compare."""
