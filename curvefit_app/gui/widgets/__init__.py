"""Parts that any panel can use: controls, tables, prompts, colours and icons."""
