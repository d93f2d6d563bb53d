"""How often training sees each kind of sample. A model's `config.json` records it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

Share = Annotated[float, Field(ge=0, le=1)]

Subject = Literal["blade", "surface", "turbine", "nothing"]
"""One blade close up, one that fills the frame, a whole turbine from near or far, or no blade."""


class SynthesisPolicy(BaseModel):
    """docs/training.md says what each share is of."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # Of the generated samples.
    rendered: Share = 0.6
    subjects: dict[Subject, Share] = {
        "blade": 0.35,
        "surface": 0.32,
        "turbine": 0.15,
        "nothing": 0.18,
    }

    # Of the views of real photos.
    without_blade: Share = 0.16
    transplanted: Share = 0.3

    # Of the backdrops.
    skies: Share = 0.14
    real_backdrops: Share = 0.85
    unfamiliar_backdrops: Share = 0.22

    # Of all samples.
    well_taken: Share = 0.45
    shadowed: Share = 0.15
    hidden_horizon: Share = 0.3
    touched: Share = 0.12
    blemished: Share = 0.35
    damaged: Share = 0.15
    hands: Share = 0.04
    defocused: Share = 0.25
    metered: Share = 0.7
    overlaid: Share = 0.1
    bordered: Share = 0.05

    @field_validator("subjects")
    @classmethod
    def _add_up_to_one(cls, shares: dict[Subject, float]) -> dict[Subject, float]:
        if abs(sum(shares.values()) - 1) > 1e-9:
            raise ValueError("the shares must add up to 1")
        return shares
