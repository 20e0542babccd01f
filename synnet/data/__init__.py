"""From a table to a trained model. Start with `Model.train`.

files/ finds the table in a file, and reads its numbers, dates and labels. dataset.py decides what
to learn from, columns.py and encoding.py turn that into a network's numbers and back, and
recipe.py holds the default settings. images.py and sequence_tasks.py add shapes and time.
"""

from typing import TYPE_CHECKING

from synnet.support.extras import lazy_names

if TYPE_CHECKING:
    from synnet.data.builtin import BUILT_IN, table
    from synnet.data.dataset import Dataset, arrays
    from synnet.data.files.reading import read_table
    from synnet.data.messages import TableError, TargetError
    from synnet.data.model import Model
    from synnet.data.sequence_tasks import SEQUENCES, Sequences, sequences
    from synnet.data.setups import Setup, prepare

__all__ = [
    "BUILT_IN",
    "SEQUENCES",
    "Dataset",
    "Model",
    "Sequences",
    "Setup",
    "TableError",
    "TargetError",
    "arrays",
    "prepare",
    "read_table",
    "sequences",
    "table",
]

# These load on first use, so that recipe.py can be imported without pandas.
__getattr__, __dir__ = lazy_names(
    __name__,
    builtin="BUILT_IN table",
    dataset="Dataset arrays read_table",
    messages="TableError TargetError",
    model="Model",
    sequence_tasks="SEQUENCES Sequences sequences",
    setups="Setup prepare",
)
