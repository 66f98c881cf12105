"""Prices, inflows and other tables, from files as people bring them."""
