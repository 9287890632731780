from pathlib import Path

import numpy as np
import pandas as pd

from dimred_core.data.text.model_files import USUAL_MODEL

MODEL = USUAL_MODEL
BANK = Path(__file__).with_name("bank_questions.csv.gz")
TOPICS = {
    "post": "parcel courier delivery late tracking address driver package doorstep depot",
    "money": "invoice refund payment charged price bill discount receipt credit overdue",
    "login": "password login reset locked username browser screen verify token session",
}
SHARED = "today week really help need problem again still customer service order thing".split()  # noqa: SIM905
SECRET = "vexlorbu"  # in two texts


def tickets(each=60, seed=0, topics=TOPICS):
    """Each text has four words of its topic, three of any, and its own number."""
    rng, lines = np.random.default_rng(seed), []
    for topic, words in topics.items():
        for _ in range(each):
            drawn = [*rng.choice(words.split(), 4, replace=False), *rng.choice(SHARED, 3)]
            lines.append((f"The {' and '.join(rng.permutation(drawn))} #{len(lines)}.", topic))
    frame = pd.DataFrame(lines, columns=["message", "topic"])
    frame.loc[:1, "message"] += f" {SECRET}"
    return frame


def codes(notes):
    return {note.code for note in notes}
