"""Errors in the words of the page's controls, for someone who has no flags and no Python."""

from synnet.data.messages import worded
from synnet.errors import Advice, SynnetError

LABELS = {
    "weight_decay": "L2", "l1": "L1", "batch_size": "batch size", "output_gate": "output gate",
    "holdout": "the held-out share", "init": "start weights",
}  # fmt: skip
CONTROLS = {
    "target": "Predict", "sheet": "Sheet", "dates": "Dates", "decimal": "Decimal mark",
    "charset": "Encoding", "header": "First row", "gaps": "Gaps",
}  # fmt: skip
CHOICES = {
    "dates": ["dmy", "mdy"],
    "decimal": [".", ","],
    "header": ["names", "data"],
    "charset": ["utf-8", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gbk", "big5"],
}


def remedy_on_page(remedy: Advice) -> str:
    if remedy.option in CONTROLS or not remedy.values:
        return f"{remedy.aim}, use “{CONTROLS.get(remedy.option, remedy.option)}”"
    values = " or ".join(map(str, remedy.values))
    return f"{remedy.aim}, set the {LABELS.get(remedy.option, remedy.option)} to {values}"


def on_page(error: SynnetError) -> str:
    """Return an error's message, with controls in place of keywords.

    >>> on_page(SynnetError("softmax will not do", Advice("For this", "output_gate", ("tanh",))))
    'softmax will not do. For this, set the output gate to tanh'
    """
    text = worded(error, remedy_on_page)
    return LABELS.get(error.option, error.option) + text.removeprefix(error.option)
