"""What a language model returns for one text."""

from typing import NamedTuple

import numpy as np


class LanguageModelOutput(NamedTuple):
    """The output for one text. Both arrays have a row for each token but the last."""

    log_probabilities: np.ndarray  # of the next token
    # The RMS-normalized hidden states at each of model.HIDDEN_STATE_DEPTHS, concatenated.
    hidden_states: np.ndarray | None = None
