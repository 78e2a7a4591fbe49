"""The weights that `check` uses, and the settings for fitting and measuring them."""

from pydantic import Field, NonNegativeFloat, PositiveInt

from sentorder.support.schema import Name, SettingsModel


class CheckWeights(SettingsModel):
    """The weights that turn a move's gains into its log odds, and the threshold for flagging."""

    scorer_weight: NonNegativeFloat = 0.6
    weight: NonNegativeFloat = 0.3  # of the language model's fluency
    judge_weight: NonNegativeFloat = 0.0
    thorough_weight: NonNegativeFloat = 0.0  # of the larger language model's fluency
    trust: float = 2.0  # the prior log odds that nothing is out of place
    # A passage is flagged when 1 - coherence exceeds this.
    threshold: float = Field(default=0.5, gt=0, le=1)


class CheckConfig(SettingsModel):
    """The `check` entry of a model card. The defaults suit a model used on its own kind of text."""

    reranked: CheckWeights = CheckWeights()  # for passages that the language model read
    # For passages that the larger language model of thorough mode read as well.
    thorough: CheckWeights = CheckWeights(scorer_weight=0.5, weight=0.1, thorough_weight=0.2)
    plain: CheckWeights = CheckWeights(scorer_weight=0.8)  # for all other passages


class MendSettings(SettingsModel):
    """The `mend` section of an experiment: the data for fitting and measuring `check`."""

    fit_on: tuple[Name, ...] = ()  # datasets to fit on; by default, the model's own
    max_documents: PositiveInt = 100  # corrupted documents to measure on, per dataset
    max_dev_documents: PositiveInt = 300  # corrupted documents to fit on
    max_words: PositiveInt = 10_000  # words of clean text to measure on, per dataset
    max_dev_words: PositiveInt = 40_000  # words of clean text to fit on
    words_per_false_alarm: PositiveInt = 4000  # the false alarm rate that sets the threshold
