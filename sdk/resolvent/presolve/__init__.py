"""Exact changes to a problem: its standard form, implied bounds, reductions and scaling."""
