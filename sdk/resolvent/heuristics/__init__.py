"""Points from the root LP: dives, and searches of a neighbourhood."""
