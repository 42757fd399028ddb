"""Plotly figures of what the engine measures. Nothing here knows Streamlit."""
