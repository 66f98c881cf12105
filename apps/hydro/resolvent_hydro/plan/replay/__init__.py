"""Replaying a plan against the valley's rules. It shares no code with the model, on purpose."""
