"""The section `score` of params.yaml."""

from typing import Literal

from pydantic import PositiveInt

from sentorder.support.schema import Parts, SettingsModel


class ScoreSettings(SettingsModel):
    """Which split is scored, in what precision, and how the work is divided."""

    shard_documents: PositiveInt = 256
    parts: Parts = 1
    split: Literal["test", "dev"] = "test"
    precision: Literal["auto", "fp32"] = "auto"
