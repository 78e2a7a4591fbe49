"""An experiment's `train` section: its named scorers, and the variants that lists of values make.

A scorer has a name, such as `albert`, and a kind, which is a key of SCORERS such as `pair`. A
section that is named after a kind needs no `kind`. docs/settings.md explains every key.
"""

import importlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any, Literal, Union, get_origin

from pydantic import ConfigDict, Discriminator, Field, Tag, create_model, field_validator
from pydantic.fields import FieldInfo

from sentorder.models.settings import Training
from sentorder.scoring.scorers import SCORERS
from sentorder.support.schema import Name, Seed, SettingsModel

# The workflow uses these names for other folders beside a scorer's.
RESERVED_NAME_PATTERN = re.compile(r"ready|checking|.*_(parts|reranking|judging|lessons|seed\d+)")
# A list makes no variants of these: `seeds` is the list of seeds, and checkpoints change no result.
SINGLE_VALUED_SETTINGS = ("seed", "checkpoint_steps")


class Seeds(SettingsModel):
    """A list of training seeds. Each scorer is trained once for each seed."""

    seeds: tuple[Seed, ...] = ()

    @field_validator("seeds")
    @classmethod
    def check_distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        """Reject a list that repeats a seed."""
        if len(seeds) != len(set(seeds)):
            raise ValueError("a seed is listed twice. Remove one")
        return seeds


class ScorerSection(Seeds):
    """The keys that a scorer's section has besides its training settings."""

    kind: str
    label: str = ""  # its name in tables and figures
    datasets: tuple[Name, ...] = ()  # those to train it on; by default, all


@dataclass(frozen=True)
class NamedScorer:
    """One scorer to train: a section of `train`, with one value chosen from each of its lists."""

    name: str
    label: str
    section_name: str
    section: ScorerSection
    chosen: dict[str, Any]  # the value of each setting that the section gives as a list

    @property
    def kind(self) -> str:
        return self.section.kind

    def is_trained_on(self, dataset: str) -> bool:
        return not self.section.datasets or dataset in self.section.datasets

    def training_settings(self, overrides: dict[str, Any]) -> Training:
        """Return the validated training settings, with a dataset's overrides applied."""
        values = self.section.model_dump(exclude=set(ScorerSection.model_fields))
        return settings_class(self.kind).model_validate(values | self.chosen | overrides)


def settings_class(kind: str) -> type[Training]:
    """Return the class that holds the training settings of a kind of scorer."""
    return importlib.import_module(SCORERS[kind].module).Settings


def accepts_variants(name: str, field: FieldInfo) -> bool:
    """Return whether a list makes variants of a setting. It does not if the setting is a list."""
    is_sequence = (get_origin(field.annotation) or field.annotation) in (list, tuple)
    return not is_sequence and name not in SINGLE_VALUED_SETTINGS


def value_or_list(value_type: Any) -> Any:
    """Return the type of a setting that takes one value, or a list of them.

    With a discriminator, pydantic reports the error of only the form that the user wrote. The angle
    brackets let error messages tell its tags from the user's keys.
    """
    single = Annotated[value_type, Tag("<value>")]
    several = Annotated[list[value_type], Field(min_length=1), Tag("<list>")]
    discriminator = Discriminator(lambda value: "<list>" if isinstance(value, list) else "<value>")
    return Annotated[single | several, discriminator]


def section_class(kind: str) -> type[ScorerSection]:
    """Return the class of a kind's section: its training settings, each of which may be a list."""
    fields: dict[str, Any] = {"kind": (Literal[kind], kind)}
    for name, field in settings_class(kind).model_fields.items():
        value_type = field.rebuild_annotation()
        if accepts_variants(name, field):
            value_type = value_or_list(value_type)
        default = ... if field.is_required() else field.get_default(call_default_factory=True)
        fields[name] = (value_type, default)
    description = f"The settings of a {kind} scorer. A list of values makes one variant for each."
    class_name = f"{kind.capitalize()}Section"
    return create_model(class_name, __base__=ScorerSection, __doc__=description, **fields)


def kind_tag(section: Any) -> str:
    """Return the tag that selects a section's class, from a dict or from a validated section."""
    fields = section if isinstance(section, dict) else getattr(section, "__dict__", {})
    return f"<{fields.get('kind')}>"


SECTION_CLASSES: dict[str, Any] = {kind: section_class(kind) for kind in SCORERS}
TAGGED_SECTIONS = tuple(Annotated[cls, Tag(f"<{kind}>")] for kind, cls in SECTION_CLASSES.items())
KIND_DISCRIMINATOR = Discriminator(kind_tag, custom_error_type="kind", custom_error_message="kind")
NamedSection: Any = Annotated[Union[TAGGED_SECTIONS], KIND_DISCRIMINATOR]  # noqa: UP007


class NamedSections(Seeds):
    """Sections under names of the user's choice. A section that is null is left out."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[Name, NamedSection | None]


KIND_FIELDS: dict[str, Any] = {kind: (cls | None, None) for kind, cls in SECTION_CLASSES.items()}
TrainSection: Any = create_model(
    "TrainSection",
    __base__=NamedSections,
    __doc__="The settings of each scorer to train, and the seeds to train it with.",
    **KIND_FIELDS,
)


def named_scorers(train: NamedSections) -> dict[str, NamedScorer]:
    """Return every scorer of a `train` section by name, grouped by kind in the order of SCORERS.

    Raise `ValueError` if a name is reserved, or if two scorers would have the same name.
    """
    sections = [(name, section) for name, section in train if isinstance(section, ScorerSection)]
    sections.sort(key=lambda item: list(SCORERS).index(item[1].kind))
    scorers: dict[str, NamedScorer] = {}
    for section_name, section in sections:
        for scorer in section_variants(section_name, section):
            if RESERVED_NAME_PATTERN.fullmatch(scorer.name):
                raise ValueError(f"the name '{scorer.name}' under `train` is taken. Choose another")
            if scorer.name in scorers:
                raise ValueError(
                    f"two scorers under `train` would be named '{scorer.name}'. Remove the "
                    "repeated value, or give it a section of its own"
                )
            scorers[scorer.name] = scorer
    return scorers


def section_variants(name: str, section: ScorerSection) -> Iterator[NamedScorer]:
    """Yield a scorer for each combination of a section's listed values: one if it has no list.

    A variant is named after its values, as in `pair-epochs-2`, so adding a value renames no other.
    """
    lists = {
        key: getattr(section, key)
        for key, field in settings_class(section.kind).model_fields.items()
        if accepts_variants(key, field) and isinstance(getattr(section, key), list)
    }
    label = section.label or (SCORERS[name].label if name in SCORERS else name)
    for values in product(*lists.values()):
        chosen = dict(zip(lists, values, strict=True))
        name_parts = [name]
        label_parts = [label]
        for key, value in chosen.items():
            text = short_text(value)
            name_parts += [key, re.sub(r"[^A-Za-z0-9-]", "_", text)]
            label_parts.append(text if key == "encoder" else f"{key.replace('_', ' ')} {text}")
        yield NamedScorer("-".join(name_parts), ", ".join(label_parts), name, section, chosen)


def short_text(value: Any) -> str:
    """Return a setting's value as text. A model's name loses its owner and its revision."""
    if not isinstance(value, str):
        return str(value).lower()
    return value.partition("@")[0].rstrip("/").rpartition("/")[2]


def without_seed(model: str) -> str:
    """Return the scorer that a model's folder belongs to, so that `set_seed2` gives `set`."""
    return re.sub(r"_seed\d+$", "", model)
