"""The Streamlit app. No other folder imports Streamlit."""
