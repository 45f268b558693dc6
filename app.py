"""For `streamlit run app.py`. `tagger serve` runs the same app."""

import streamlit as st

from tagger.server import app_parts
from tagger.settings import load_settings

app = st.App(**app_parts(load_settings()))
