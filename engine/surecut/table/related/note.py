"""The one sentence on related rows: what was found, and what is done about it."""

import numpy as np

from surecut.io.notes import Note
from surecut.runtime.phrases import counted, quoted
from surecut.table.related.relatives import Relatives

NOTABLE_SHARE = 0.01  # fewer related rows move no figure, and get a note but no warning


def note_of_no_grouping(left_out: str | None) -> Note:
    text = "The splits are not grouped, so any copies or returning subjects flatter the figures"
    if left_out:
        text += f"; {quoted(left_out)}, which marks subjects, is left out"
    return Note(f"{text}.", "group", left_out, {"group": "on"})


def notes_on(relatives: Relatives, group: str | None) -> list[Note]:
    families, subjects = relatives.families, relatives.subjects
    if families is None:
        return []
    kinds = "copies and near-copies" if relatives.has_near_copies else "copies"
    sizes = np.bincount(families)
    if group is None or subjects is None:
        related = sizes[sizes > 1]
        found = (
            f"Found {counted(len(related), 'set')} of {kinds} with up to {counted(related.max(), 'row')} each "
            f"({related.sum():,} of the {counted(len(families), 'row')})"
        )
        done = "so that no set is in both training and test rows"
    else:
        own = np.bincount(subjects)
        found = f"{quoted(group)} marks {counted(len(own), 'subject')} with up to {counted(own.max(), 'row')} each"
        if len(sizes) < len(own):
            found += f", which {kinds} join into {counted(len(sizes), 'set')}"
        done = "so that no subject is in both training and test rows"
    text = f"{found}; the splits are grouped, {done}"
    if relatives.copies is not None:
        text += f", and each exact copy ({relatives.copies.sum():,} in all) counts with its original as one row"
    matters = group is not None or (sizes[families] > 1).mean() >= NOTABLE_SHARE
    return [Note(f"{text}.", "group" if matters else "reading", group, {"group": "off"})]
