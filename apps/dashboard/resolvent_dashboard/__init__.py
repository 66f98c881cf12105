"""A Streamlit dashboard: whether learning pays, and the schedule."""
