"""Streamlit pages. They call services and draw."""
