"""Models in and out: files and Pyomo."""
