"""Map a function over photos on a Ray cluster. Needs the `ray` extra."""

import logging
import math
import os
import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from csda.errors import ClusterError, name_some, require_extra

_BLOCK = 8
"""Photos that go to a worker at once."""
_RETRIES = 2
"""For a photo on its own whose worker dies."""


@contextmanager
def private_ray(local: bool) -> Iterator[None]:
    """While it lasts, Ray reports no usage, and a Ray that starts here stays on loopback."""
    from unittest.mock import patch  # Slow to import, and `segment` imports this module.

    settings = {"RAY_USAGE_STATS_ENABLED": "0"}
    if local:
        # Despite its name, this is Ray's switch on every system, and it is read on import.
        settings["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    with patch.dict(os.environ, settings):
        from ray._private import node, ray_constants

        # Even without a dashboard and with reporting off, Ray's API server asks the cloud
        # providers' metadata addresses where it runs. Ray Data does not need that server.
        with (
            patch.object(node.Node, "start_api_server"),
            patch.object(
                ray_constants, "ENABLE_RAY_CLUSTER", ray_constants.ENABLE_RAY_CLUSTER and not local
            ),
        ):
            yield


@contextmanager
def connect(address: str) -> Iterator[None]:
    """Join the cluster at `address`, or with "local", start one of our own."""
    require_extra("ray", "--ray", "ray", "pyarrow")
    with private_ray(local=address == "local"):
        import ray

        if ray.is_initialized():  # The caller's own connection, which stays open.
            yield
            return
        try:
            ray.init(
                address, include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False
            )
        except (ConnectionError, ValueError) as error:
            raise ClusterError(f"Ray cannot be reached at {address}: {error}") from None
        try:
            yield
        finally:
            ray.shutdown()


def require_everywhere(paths: Sequence[Path], package: str = "csda") -> None:
    """Stop unless every node that runs work sees these absolute paths, and has the package."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    # A lambda travels as code, so this also answers on a node without csda.
    look = ray.remote(num_cpus=0)(
        lambda: (bool(find_spec(package)), [str(path) for path in paths if not path.exists()])
    )
    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    on_each = (NodeAffinitySchedulingStrategy(node["NodeID"], soft=False) for node in nodes)
    answers = ray.get([look.options(scheduling_strategy=place).remote() for place in on_each])
    for node, (is_installed, missing) in zip(nodes, answers, strict=True):
        if not is_installed:
            raise ClusterError(
                f"The Ray node {node['NodeName']} lacks {package}. Install it on every node."
            )
        if missing:
            raise ClusterError(
                f"The Ray node {node['NodeName']} does not see {name_some(missing)}. Every node "
                "must mount both PHOTOS and OUT, and any --model, at the same paths as here."
            )


@lru_cache(maxsize=1)
def _unpack(function: bytes) -> Any:
    """A worker keeps the function between blocks, and so loads the model once."""
    return pickle.loads(function)


def _apply(row: dict[str, Any], function: bytes) -> dict[str, Any]:
    """An error travels as a value, so that only the death of a worker loses a block."""
    try:
        outcome = _unpack(function)(pickle.loads(row["item"])), ""
    except Exception as error:
        outcome = None, f"{type(error).__name__}: {error}"
    return {"index": row["index"], "outcome": pickle.dumps(outcome)}


def map_on_ray[Item, Value](
    function: Callable[[Item], Value],
    items: Sequence[Item],
    *,
    lost: Callable[[Item, str], Value],
    gpu: bool = False,
) -> Iterator[Value]:
    """Yield results as they finish, from a worker a core. With `gpu`, workers share the GPUs.

    Args:
        lost: The result for an item that kills each worker that takes it, with that cause.
    """
    from ray import cloudpickle

    left, packed = dict(enumerate(items)), cloudpickle.dumps(function)
    # What a dead worker held is done again a photo at a time, which singles out the culprit.
    for block, retries in ((_BLOCK, 0), (1, _RETRIES)):
        for row in _map_blocks(packed, dict(left), block, retries, gpu) if left else ():
            value, error = pickle.loads(row["outcome"])
            if error:
                raise ClusterError(f"A Ray worker failed: {error}")
            del left[row["index"]]
            yield value
    for item in left.values():
        yield lost(item, "each Ray worker that took it died, perhaps for lack of memory")


def _map_blocks(
    function: bytes, items: Mapping[int, object], block: int, retries: int, gpu: bool
) -> Iterator[dict[str, Any]]:
    import ray
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    resources = ray.cluster_resources()
    cores = max(1, int(resources.get("CPU", 1)))
    if gpu and not resources.get("GPU"):
        raise ClusterError("--device cuda was given, but the Ray cluster has no GPU.")
    rows = ray.data.from_items(
        [{"index": index, "item": pickle.dumps(item)} for index, item in items.items()],
        override_num_blocks=math.ceil(len(items) / block),
    )
    rows.context.enable_progress_bars = rows.context.print_on_execution_start = False
    rows.context.max_errored_blocks = -1
    # Ray 2.64 is to drop `max_retries`, and it has no other limit yet. Our bound is below that.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        mapped = rows.map(
            lambda row: _apply(row, function),
            num_cpus=1,
            num_gpus=1 / math.ceil(cores / resources["GPU"]) if gpu else 0,
            max_retries=retries,
            max_calls=0,  # Or a task with a GPU gets a new worker, which loads the model again.
        )
    try:
        yield from mapped.iter_rows()
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise ClusterError(f"Ray failed: {cause}") from None
