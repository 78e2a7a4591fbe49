"""How scorers are run."""

from typing import Literal

from pydantic import PositiveInt

from sentorder.support.schema import Parts, SettingsModel


class ScoreSettings(SettingsModel):
    shard_documents: PositiveInt = 256
    parts: Parts = 1
    split: Literal["test", "dev"] = "test"
    precision: Literal["auto", "fp32"] = "auto"
