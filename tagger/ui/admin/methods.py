"""The methods' names, and the fields that choose how to train."""

import streamlit as st

from tagger.domain.jobs import JobKind
from tagger.domain.training.runs import MAX_ENCODER_NAME, Method, TrainingRequest
from tagger.services.tagging.versions import ModelEntry
from tagger.settings import encoder_name

MAX_MINUTES = 24 * 60
METHODS = {
    Method.HPTD: "HPTD",
    Method.QUICK: "Quick stage only",
    Method.FAST: "Fast, and less accurate",
    Method.HPTD_PAPER: "HPTD, the paper's form",
    Method.DPT: "DPT",
    Method.HAN: "HAN",
    Method.LINEAR_CLS: "Linear + CLS",
    Method.LINEAR_MEAN: "Linear + mean",
    Method.LINEAR_CONCAT: "Linear + concat",
    Method.MULTI_LEVEL: "Multi-level",
    Method.GRU_CLS: "GRU + CLS",
}


def method_name(model: ModelEntry) -> str:
    return METHODS[model.method] if model.version else "Untrained starter"


def training_fields(key: str, first: TrainingRequest) -> TrainingRequest:
    """Draws the fields for the method, the minutes and the encoder, and returns their request.

    `first` gives their first values.
    """
    # Without a key, a field is a new widget once its first value changes, and drops an edit.
    left, right = st.columns([3, 2])
    method = left.selectbox(
        "Method",
        list(METHODS),
        list(METHODS).index(first.method),
        format_func=METHODS.__getitem__,
        key=f"{key}-method",
    )
    minutes = right.number_input(
        "Minutes, at most",
        0.1,
        float(MAX_MINUTES),
        float(first.minutes),
        1.0,
        format="%g",
        key=f"{key}-minutes",
        disabled=not method.fine_tunes,
    )
    encoder = st.text_input(
        "Encoder: a hub name or a folder",
        first.encoder or "",
        max_chars=MAX_ENCODER_NAME,
        key=f"{key}-encoder",
        placeholder="HAN has none" if method is Method.HAN else "The live model's",
        disabled=method is Method.HAN,
    ).strip()
    named = encoder_name(encoder) if encoder and method is not Method.HAN else None
    return TrainingRequest(JobKind.TRAIN, method, named, minutes)
