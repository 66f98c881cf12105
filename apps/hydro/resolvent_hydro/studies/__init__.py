"""Work that takes many solves: rolling horizons, water values, training and random instances."""
