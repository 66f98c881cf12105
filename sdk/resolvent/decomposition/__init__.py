"""Dantzig-Wolfe decomposition of a model whose integer blocks are small enough to tabulate."""
