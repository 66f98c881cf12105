"""Figures of reports, policies and LP starts."""
