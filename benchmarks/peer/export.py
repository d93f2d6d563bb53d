"""Write the peer's ONNX file beside its weights, for `tuned.py`.

    python benchmarks/peer/export.py FOLDER

Where the folder has no trained weights, it gets ones that find no blade. The network takes as long,
and empty masks are the quickest to write, so that can only favour the peer.
"""

import sys
from pathlib import Path

import torch
from network import SIZE, normalise, unet
from safetensors.torch import save_file


class Normalise(torch.nn.Module):
    def forward(self, photos: torch.Tensor) -> torch.Tensor:
        return normalise(photos)


weights = Path(sys.argv[1]) / "peer.safetensors"
if not weights.exists():
    blank = unet()
    torch.nn.init.constant_(blank.segmentation_head[0].bias, -1e6)
    weights.parent.mkdir(parents=True, exist_ok=True)
    save_file(blank.state_dict(), weights)
torch.onnx.export(
    torch.nn.Sequential(Normalise(), unet(weights)).eval(),
    (torch.zeros(1, 3, SIZE, SIZE),),
    weights.with_suffix(".onnx"),
    input_names=["photo"],
    external_data=False,
    verbose=False,
)
