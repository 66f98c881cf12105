"""A finished plan: its data, its replay, its summary and its files."""
