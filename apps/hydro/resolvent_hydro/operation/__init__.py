"""What changes from one morning to the next."""
