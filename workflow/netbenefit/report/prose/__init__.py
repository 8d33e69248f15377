"""The results in sentences. All plain text: the templates arrange it, cite and escape it."""
