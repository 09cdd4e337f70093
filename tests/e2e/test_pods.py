import re

import pytest

import afs
from afs.serve.embedded import free_port
from tests.e2e.release import image_values
from tests.support.certificates import signing_chain
from tests.support.processes import Process, eventually
from tests.support.programs import output, program
from tests.support.service import outcome

DEPLOYMENTS = ("gateway", "inversion", "style", "synthesis")


def test_it_swaps_and_mixes_with_each_stage_in_its_own_pod(release):
    assert "likeness" in release.helm("test", "afs", "--logs")
    scores = release.python("print(engine.swap(a, b).faces[0].likeness, len(engine.mix([a, b], [b]).faces))")
    assert float(scores.split()[0]) > 0.6 and scores.split()[1] == "1"
    for name in DEPLOYMENTS:
        assert set(release.replicas(name).values()) == set(release.pods(name))


def test_a_forwarded_port_and_the_operators_commands_work(release, tmp_path):
    token = release.run("caller", "printenv", "AFS_TOKEN", container="caller")
    forward = [
        "-n",
        release.namespace,
        "port-forward",
        "service/afs-gateways",
        f"{(port := free_port())}:9000",
    ]
    with Process([program("kubectl"), *forward], tmp_path / "log").said("Forwarding"):
        engine, [head] = afs.connect(f"localhost:{port}", token=token), release.pods("head")
        engine.sample(25).save(tmp_path / "ada.jpg")
        release.kubectl("cp", tmp_path / "ada.jpg", f"{head}:/tmp/ada.jpg", "-c", "ray")
        release.run(head, "afs", "protect", "add", "ada", "/tmp/ada.jpg")
        assert release.run(head, "afs", "protect", "list") == "ada"
        eventually(lambda: outcome(engine.invert, tmp_path / "ada.jpg") == "PROTECTED_PERSON")
        release.run(head, "afs", "protect", "remove", "ada")


def test_each_pod_holds_the_least_that_it_needs(release):
    for stage in DEPLOYMENTS[1:]:
        for pod in release.pods(stage):
            assert not re.search("AWS_(ACCESS|SECRET)|AFS_TOKEN", release.run(pod, "env"))
    tries = """
from afs.settings import S3
from afs.storage.s3 import S3Store
store = S3Store(S3(endpoint="http://afs-minio:9000"))
for folder in ("faces", "protected", "models", "runs"):
    try:
        store.delete(f"{folder}/absent")
        print(folder)
    except Exception as error:
        assert "AccessDenied" in str(error)
"""
    assert release.run(min(release.pods("gateway")), "python", "-c", tries) == "faces"


def test_load_adds_a_synthesis_pod_and_quiet_removes_it(release):
    with release.load(callers=1, pause=2):
        with release.load(callers=6, pause=0):
            release.until(lambda: len(release.replicas("synthesis")) == 2)
        release.until(lambda: len(release.pods("synthesis")) == 1)


@pytest.mark.parametrize("name", ["synthesis", "gateway"])
def test_a_new_range_restarts_nothing_and_a_deleted_pod_costs_no_call(release, name):
    before = {each: release.replicas(each) for each in DEPLOYMENTS}
    with release.load(callers=2, pause=1):
        release.upgrade(f"--set=settings.{name}.min_replicas=2,settings.{name}.max_replicas=3")
        release.until(lambda: len(release.replicas(name)) == 2)
        assert all(before[each].items() <= release.replicas(each).items() for each in DEPLOYMENTS)
        [first] = before[name].values()
        release.kubectl("delete", "pod", first)
        release.until(lambda: len(release.replicas(name)) == 2)
        release.upgrade(f"--set=settings.{name}.min_replicas=1,settings.{name}.max_replicas=2")
        release.until(lambda: len(release.pods(name)) == 1)


def upgrade_under_load(release, *options):
    [old] = release.clusters()
    with release.load(callers=1, pause=1):
        release.upgrade(*options)
        release.until(lambda: not release.get("pods", "-l", f"ray.io/cluster={old}")["items"])


def test_new_settings_and_tolerations_come_with_no_failed_call(release, tmp_path):
    certificate, key = signing_chain(tmp_path)
    output("openssl", "ec", "-in", key, "-out", tmp_path / "sec1.key")  # as cert-manager writes it
    release.kubectl("delete", "secret", "signing", "--ignore-not-found")
    release.kubectl(
        "create", "secret", "tls", "signing", f"--cert={certificate}", f"--key={tmp_path}/sec1.key"
    )
    upgrade_under_load(
        release,
        "--set=settings.synthesis.batch_size=2,secrets.c2paSecret=signing",
        "--set=pods.style.tolerations[0].key=spot,pods.style.tolerations[0].operator=Exists",
    )
    [style] = release.pods("style").values()
    assert "spot" in [toleration["key"] for toleration in style["spec"]["tolerations"]]
    assert release.python("print(b'c2pa' in a)") == "True"


def test_stored_faces_outlive_a_new_image_and_a_restart_of_minio(release):
    face = release.python("print(engine.create_face(a, 'Ada').id)")
    upgrade_under_load(release, image_values("E2E_NEXT_IMAGE"))
    release.kubectl("delete", "pod", "afs-minio-0")
    release.kubectl("rollout", "status", "statefulset/afs-minio")
    assert float(release.python(f"print(engine.swap(engine.get_face('{face}'), b).faces[0].likeness)")) > 0.6
