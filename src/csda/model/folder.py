"""The model folder: its files, and `config.json`."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from csda.choices import Step
from csda.errors import ModelError
from csda.files import fingerprint
from csda.model.settings import Settings, describe
from csda.photos.copies import photo_signature
from csda.photos.decode import Photo

FORMAT_VERSION = 3
CONFIG, WEIGHTS, ONNX = "config.json", "model.safetensors", "model.onnx"
HISTORY, REPORT = "history.csv", "report.html"
MODEL_FILES = (WEIGHTS, ONNX, HISTORY, REPORT, CONFIG)
"""In the order of writing: a folder is a model once it has its config."""

BUNDLED = Path(__file__).parent / "bundled"


class SeenPhoto(BaseModel):
    """A photo's exact fingerprint, and the signature that finds its near copies. No name."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    fingerprint: str
    signature: str

    @classmethod
    def of(cls, photo: Photo) -> SeenPhoto:
        return cls(fingerprint=fingerprint(photo.content), signature=photo_signature(photo))


class Adaptation(BaseModel):
    """Mean IoU before and after training from another model, on the same pictures."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    held_out: tuple[float, float]
    generated: tuple[float, float]


class ModelConfig(BaseModel):
    """What `config.json` holds.

    Attributes:
        threshold: The probability above which a pixel is blade.
        data: A fingerprint of the photos, labels and splits, to recognise the same run.
        started_from: A fingerprint of the weights that training started from, if any.
        trained_on, validated_on: The photos of this run and of every model that it came from.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: int = FORMAT_VERSION
    settings: Settings
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    postprocessing: tuple[Step, ...] = ()
    best_epoch: int = 0
    validation_iou: float = 0.0
    data: str
    started_from: str | None = None
    adaptation: Adaptation | None = None
    trained_on: tuple[SeenPhoto, ...] = ()
    validated_on: tuple[SeenPhoto, ...] = ()


def locate(model: str | os.PathLike[str] | None) -> Path:
    """The folder that a `--model` or `--from` value names."""
    return BUNDLED if model is None or model == "bundled" else Path(model)


def read_model_file(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        raise ModelError(
            f"{folder} is not a whole model folder ({name}: {error.strerror}). "
            "Give the folder that csda train wrote."
        ) from None


def model_fingerprint(model: str | os.PathLike[str] | None) -> str:
    """Of the files that its masks depend on."""
    files = (read_model_file(locate(model), name) for name in (CONFIG, ONNX))
    return fingerprint("".join(map(fingerprint, files)).encode())


def model_name(model: str | os.PathLike[str] | None, identity: str | None = None) -> str:
    """As tables and reports give it. `identity` is its fingerprint, where that is at hand."""
    return f"{locate(model).name}@{(identity or model_fingerprint(model))[:8]}"


def read_config(folder: Path) -> ModelConfig:
    try:
        values = json.loads(read_model_file(folder, CONFIG))
        version = values.get("format_version") if isinstance(values, dict) else None
        if version == 1:
            values = _from_format_1(values)
        elif version not in (None, 2, FORMAT_VERSION):
            raise ModelError(
                f"{folder} has format {version}, and this csda reads formats up to "
                f"{FORMAT_VERSION}. Upgrade csda."
            )
        return ModelConfig.model_validate(values)
    except ValidationError as error:
        raise ModelError(f"{folder / CONFIG} is no csda config:\n{describe(error)}") from None
    except ValueError as error:
        raise ModelError(f"{folder / CONFIG} is not JSON: {error}") from None


def _from_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had one decoder for a timm encoder, and no setting for it."""
    if isinstance(values.get("settings"), dict) and values["settings"].get("encoder"):
        values["settings"]["decoder"] = "join"
    return values | {"format_version": 2}
