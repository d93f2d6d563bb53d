"""Every training setting, declared once for flags, config files and `config.json`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from csda.choices import ChosenStep, Loss, MethodName, Preset
from csda.errors import DataError, SettingsError
from csda.model.methods import METHODS
from csda.photos.prepare import Normalisation
from csda.synthesis.policy import Share, SynthesisPolicy

Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Side = Annotated[int, Field(ge=32, le=2048, multiple_of=32)]
Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=2048)], ...], Field(min_length=1, max_length=6)
]


class Settings(BaseModel):
    """The values here are the `default` preset's. docs/training.md says what each one does."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    preset: Preset = "default"
    method: MethodName = "csda"
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    size: Side = 320
    normalisation: Normalisation = "unit"
    dims: Annotated[int, Field(ge=1, le=6)] = 4
    # A bare name: timm would take one with a prefix for a repository or a folder to load from.
    encoder: Annotated[str, Field(pattern=r"^[\w.]+$")] | None = "mobilenetv3_large_100.ra_in1k"
    pretrained: bool = True
    decoder: Literal["add", "join"] = "add"
    widths: Widths = (16, 32, 48, 64, 128)
    segmentation_widths: Widths = (4, 8)

    loss: Loss = "delta"
    discriminant_weight: Weight = 0.3
    discriminant_dims: Count | None = 2
    spread_weight: Weight = 0.5
    statistics: Literal["batch", "photo"] = "photo"
    focal_gamma: Weight = 0.0
    focal_alpha: Share | None = None
    dice_weight: Weight = 1.0
    contiguity_weight: Weight = 1.0

    epochs: Count = 30
    max_minutes: Positive | None = None
    steps_per_epoch: Count = 100
    batch_size: Annotated[int, Field(ge=2)] = 8
    optimiser: Literal["adamw", "muon"] = "muon"
    learning_rate: Positive = 3e-3
    encoder_learning_rate: Positive = 6e-4
    frozen_levels: Annotated[int, Field(ge=0, le=5)] = 0
    weight_decay: Weight = 0.02
    max_gradient_norm: Positive | None = 2.0
    schedule: Literal["cosine", "plateau"] = "cosine"
    average_steps: Count = 300
    early_size: Side | None = 256

    augmentation: Literal["flip-crop", "full"] = "full"
    generated_share: Share = 0.55
    synthesis: SynthesisPolicy = SynthesisPolicy()
    void_small_pieces: Share = 0.0
    hard_validation: bool = True

    postprocessing: tuple[ChosenStep, ...] = (
        "more-looks",
        "snap-edges",
        "second-look",
        "drop-specks",
    )

    @model_validator(mode="after")
    def _one_channel_without_a_segmentation_net(self) -> Self:
        if not METHODS[self.method].segmentation_net and self.dims != 1:
            raise ValueError(f"{self.method} has one channel, so dims must be 1")
        return self


PRESETS: dict[Preset, dict[str, Any]] = {
    "default": {},
    "paper": {
        "size": 256,
        "normalisation": "min-max",
        "encoder": None,
        "pretrained": False,
        "widths": (16, 32, 64, 128, 256),
        "segmentation_widths": (16, 32, 64, 128, 256),
        "discriminant_weight": 1.3,
        "discriminant_dims": None,
        "statistics": "batch",
        "focal_gamma": 2.0,
        "focal_alpha": 0.25,
        "dice_weight": 0.0,
        "epochs": 100,
        "optimiser": "adamw",
        "learning_rate": 1e-4,
        "weight_decay": 0.0,
        "max_gradient_norm": None,
        "schedule": "plateau",
        "average_steps": 1,
        "early_size": None,
        "augmentation": "flip-crop",
        "generated_share": 0.0,
        "hard_validation": False,
        "postprocessing": (),
    },
}

NETWORK_SETTINGS = (
    *("method", "normalisation", "dims"),
    *("encoder", "decoder", "widths", "segmentation_widths"),
)
"""What the weights depend on, and so what training from another model cannot change."""

ADAPTING: dict[str, Any] = {
    "epochs": 3,
    "steps_per_epoch": 100,
    "batch_size": 8,
    "max_minutes": None,
    "average_steps": 50,
    "early_size": None,
    "frozen_levels": 3,
    "void_small_pieces": 0.0,
}
"""What replaces a model's own schedule when training starts from it."""
_ADAPTING_MINUTES = 4.0
"""Where a slow computer ends that schedule, unless the user has chosen a length."""
_REHEARSAL = 0.3
"""The largest share of generated scenes when adapting, so that most samples are the user's."""


def resolve_settings(chosen: Mapping[str, Any], start: Settings | None = None) -> Settings:
    """The user's choices on top of their preset, or of the model that training starts from."""
    if start is None:
        base = dict(PRESETS[_validate({"preset": chosen.get("preset", "default")}).preset])
    else:
        base = start.model_dump() | ADAPTING
        if chosen.keys().isdisjoint({"epochs", "steps_per_epoch", "batch_size"}):
            base["max_minutes"] = _ADAPTING_MINUTES
        preset = resolve_settings({"preset": start.preset})
        base["generated_share"] = min(start.generated_share, _REHEARSAL)
        for rate in ("learning_rate", "encoder_learning_rate"):
            base[rate] = getattr(preset, rate) / 2
    method = _validate({"method": chosen.get("method", "csda"), "dims": 1}).method
    if not METHODS[method].segmentation_net:
        base |= {"dims": 1, "postprocessing": ()}  # Those steps need a segmentation net's logits.
    values = base | dict(chosen)
    if isinstance(chosen.get("synthesis"), Mapping):  # The shares that are not named stay.
        values["synthesis"] = base.get("synthesis", {}) | dict(chosen["synthesis"])
    settings = _validate(values)
    for name in ("preset", *NETWORK_SETTINGS) if start else ():
        if getattr(settings, name) != getattr(start, name):
            raise SettingsError(
                f"The model given to --from has {name} {getattr(start, name)}, which cannot change."
            )
    return settings


def changed_settings(then: Settings | None, now: Settings | None) -> list[str]:
    """Each difference, for a message. None stands for something that was not trained."""
    old, new = dict(then or {}), dict(now or {})
    return [
        f"{name} ({old.get(name)} there, {new.get(name)} now)"
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML or JSON file of named values."""
    # Segmenting reads no YAML, and its start-up time counts.
    from csda.labels.text import explained, read_text
    from csda.model.yaml_text import parse_yaml

    try:
        with explained(path, "YAML"):
            values = parse_yaml(read_text(path))
    except DataError as error:
        raise SettingsError(str(error)) from None
    if not isinstance(values, dict | None):
        raise SettingsError(f"{path} must hold one `name: value` a line.")
    return values or {}


def describe(error: ValidationError) -> str:
    """Each wrong value on a line of its own."""
    return "\n".join(
        f"  {'.'.join(map(str, problem['loc'])) or 'all'}: "
        + ("no such setting" if problem["type"] == "extra_forbidden" else problem["msg"])
        for problem in error.errors()
    )


def _validate(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise SettingsError(f"These settings cannot be used:\n{describe(error)}") from None
