"""Lagrangian bounds, and the variables that they fix."""
