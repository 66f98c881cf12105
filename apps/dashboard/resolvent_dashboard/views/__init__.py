"""The pages, and the pieces that they share. They show results and compute none."""
