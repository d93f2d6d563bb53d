import os
import shutil
import signal
from pathlib import Path

import pytest

import csda
from csda.errors import ClusterError
from csda.inference import cluster

pytest.importorskip("ray", reason="the ray extra is not installed")


@pytest.fixture(scope="module")
def two_nodes():
    """A Ray cluster on loopback, whose nodes have a core each. One claims to have a GPU."""
    with cluster.private_ray(local=True):
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "object_store_memory": 10**8}
        nodes = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        try:
            nodes.add_node(**node, num_gpus=1)
            yield nodes
        finally:
            nodes.shutdown()


def outputs(folder):
    files = [folder / "results.csv", *folder.glob("masks/**/*.png")]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_worker_killed_midway_changes_no_output(two_nodes, scenes, tmp_path, monkeypatch):
    photos = shutil.copytree(scenes / "images", tmp_path / "photos")
    (photos / "empty.jpg").touch()
    csda.segment(photos, tmp_path / "here")
    map_on_ray, killed = cluster.map_on_ray, tmp_path / "killed"

    def map_and_kill_once(job, tasks, **options):
        def work(task):
            if task.photo == "site-2/0004.jpg" and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return job(task)

        return map_on_ray(work, tasks, **options)

    monkeypatch.setattr(cluster, "map_on_ray", map_and_kill_once)
    summary = csda.segment(photos, tmp_path / "there", ray=two_nodes.address)
    assert killed.exists()
    assert (summary.segmented, list(summary.failed)) == (18, ["empty.jpg"])
    assert outputs(tmp_path / "there") == outputs(tmp_path / "here")
    assert csda.segment(photos, tmp_path / "there").reused == 18


def test_a_photo_that_kills_every_worker_fails_alone(two_nodes, scenes, tmp_path, monkeypatch):
    map_on_ray = cluster.map_on_ray

    def map_and_kill(job, tasks, **options):
        def work(task):
            if task.photo == "0002.jpg":
                os.kill(os.getpid(), signal.SIGKILL)
            return job(task)

        return map_on_ray(work, tasks, **options)

    monkeypatch.setattr(cluster, "map_on_ray", map_and_kill)
    summary = csda.segment(scenes / "images/site-1", tmp_path, ray=two_nodes.address)
    assert (summary.segmented, list(summary.failed)) == (5, ["0002.jpg"])
    assert "died" in summary.failed["0002.jpg"]


def test_tasks_with_a_gpu_keep_their_worker(two_nodes):
    with cluster.connect(two_nodes.address):
        workers = list(cluster.map_on_ray(lambda _: os.getpid(), range(40), lost=None, gpu=True))
    assert len(workers) == 40
    assert len(set(workers)) == 1


def test_a_node_that_lacks_a_path_is_told_what_to_mount(two_nodes, tmp_path):
    with cluster.connect(two_nodes.address):
        cluster.require_everywhere([tmp_path])
        with pytest.raises(ClusterError, match=r"does not see /no/such.*must mount both"):
            cluster.require_everywhere([tmp_path, Path("/no/such")])


def test_a_node_that_lacks_the_package_is_told_to_install_it(two_nodes, tmp_path):
    with cluster.connect(two_nodes.address), pytest.raises(ClusterError, match="lacks no_such"):
        cluster.require_everywhere([tmp_path], "no_such_package")


def test_a_local_ray_stays_on_loopback_and_starts_no_api_server():
    with cluster.connect("local"):
        import ray

        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        assert "dashboard" not in ray._private.worker._global_node.all_processes
        reporting = ray.remote(lambda: os.environ["RAY_USAGE_STATS_ENABLED"]).remote()
        assert ray.get(reporting) == "0"
