"""Fit a method and examine it, as a page would."""

import dimred_core as dr
from dimred_core.data.preparation import Preparation
from dimred_core.methods.examination import examine
from dimred_core.methods.fitting import prepare_for


def examined(data, method, **options):
    table = dr.load(data)
    result = dr.fit(table, method, **options)
    return result, examine(prepare_for(method, table, Preparation.pick(options)), result)


def frame_of(examination, title):
    return next(detail.frame for detail in examination.details if detail.title == title)


def said(result):
    return " ".join(note.text for note in result.notes)
