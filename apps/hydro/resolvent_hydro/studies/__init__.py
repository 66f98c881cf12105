"""Work that takes many solves: rolling horizons, water values and training."""
