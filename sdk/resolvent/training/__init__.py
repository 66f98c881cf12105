"""What methods share in training: the loop, paired races, datasets and replay."""
