"""Layers and heads that several methods share."""
