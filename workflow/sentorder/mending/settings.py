"""How far `check` trusts a given order, and how that is fitted and measured."""

from pydantic import Field, NonNegativeFloat, PositiveInt

from sentorder.support.schema import Section


class Belief(Section):
    """A move's log odds against the order as given, from what it gains under each model."""

    scorer_weight: NonNegativeFloat = 1.0
    weight: NonNegativeFloat = 0.4
    trust: float = 2.5  # the log odds, before reading, that nothing is out of place


class Beliefs(Section):
    """What a card holds under `check`. The defaults serve a model that has none fitted."""

    reranked: Belief = Belief()
    plain: Belief = Belief(trust=1.5)


class Mending(Section):
    max_documents: PositiveInt = 100
    max_dev_documents: PositiveInt = 300
    false_alarms: float = Field(0.07, gt=0, lt=1)
