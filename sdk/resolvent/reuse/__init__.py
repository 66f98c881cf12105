"""What earlier solves of a family left, matched to today's model, and the parts that use it."""
