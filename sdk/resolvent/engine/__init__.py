"""One solve in progress: its stages, its incumbent and bound, its proof, and how it is stopped."""
