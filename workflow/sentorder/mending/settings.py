"""How far `check` trusts a given order, and how that is fitted and measured."""

from pydantic import Field, NonNegativeFloat, PositiveInt

from sentorder.support.schema import Name, SettingsModel


class CheckWeights(SettingsModel):
    """A move's log odds against the order as given, from what it gains under each model."""

    scorer_weight: NonNegativeFloat = 0.6
    weight: NonNegativeFloat = 0.3
    judge_weight: NonNegativeFloat = 0.0
    trust: float = 2.0  # the log odds, before reading, that nothing is out of place
    threshold: float = Field(default=0.5, gt=0, le=1)  # the doubt above which there is a remark


class CheckConfig(SettingsModel):
    """What a card holds under `check`. The defaults suit a model on its own kind of text."""

    reranked: CheckWeights = CheckWeights()
    plain: CheckWeights = CheckWeights(scorer_weight=0.8)


class MendSettings(SettingsModel):
    fit_on: tuple[Name, ...] = ()
    max_documents: PositiveInt = 100
    max_dev_documents: PositiveInt = 300
    max_words: PositiveInt = 10_000
    max_dev_words: PositiveInt = 40_000
    words_per_false_alarm: PositiveInt = 4000
