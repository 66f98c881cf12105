"""A folder that every solve adds to, and the choice of how to solve the next."""
