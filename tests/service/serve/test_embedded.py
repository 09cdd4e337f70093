import os
import signal
import subprocess
import sys

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from PIL import Image

import afs
from afs.errors import UnauthenticatedError
from afs.serve.embedded import free_port
from afs.serve.stages import each_or_error
from afs.v1 import face_swap_pb2 as pb
from afs.v1.face_swap_pb2_grpc import FaceSwapServiceStub
from afs_models.errors import NoFaceError
from tests.support.processes import afs_process
from tests.support.programs import output


def test_calls_need_the_token_and_only_its_owner_can_read_it(server, home):
    assert (home / "token_file").stat().st_mode & 0o777 == 0o600
    with pytest.raises(UnauthenticatedError):
        afs.connect(server.address, token="wrong").sample(1)
    with grpc.insecure_channel(server.address) as channel:
        assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
        with pytest.raises(grpc.RpcError) as failure:
            list(FaceSwapServiceStub(channel).Chain(pb.ChainRequest()))
        assert failure.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_bad_input_is_invalid_argument_and_the_log_has_none_of_it(server, home):
    token = (home / "token_file").read_text().strip()
    request = pb.SwapRequest(
        source=pb.Input(image=b"private-bytes", label="private-name"), target=pb.Input(image=b"x")
    )
    with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as failure:
        FaceSwapServiceStub(channel).Swap(
            request, metadata=[("authorization", f"Bearer {token}"), ("request_id", "id-123")]
        )
    assert failure.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    log = server.said("id-123").log.read_text()
    assert "BAD_IMAGE" in log and "private-" not in log and token not in log


def test_a_port_in_use_is_one_clear_line(server, cli):
    assert "in use" in cli("serve", "--port", server.address.rpartition(":")[2])[1]


def test_a_busy_machine_does_not_starve_the_service(server):
    assert {worker.nice() for worker in server.descendants("ray::Serve")} == {server.process.nice()}
    assert not server.descendants("ProxyActor")  # which Ray would kill for being slow to start


def test_one_bad_job_fails_alone_and_a_bug_shows_nothing():
    def stage(jobs):
        if "no face" in jobs:
            raise NoFaceError("no face")
        return [1 / job for job in jobs]

    good, bad, bug = each_or_error(stage, [2, "no face", 0])
    assert good == 0.5 and isinstance(bad, NoFaceError)
    assert bug.reason == "INTERNAL" and "division" not in str(bug)


def test_ctrl_c_leaves_no_process_behind(tmp_path):
    with afs_process("serve", "--port", free_port(), log=tmp_path / "log") as server:
        assert server.said("ready").survivors_of(signal.SIGINT) == []
        assert "Traceback" not in server.log.read_text()


def test_the_demo_sends_nothing_beyond_loopback_and_writes_nothing_home(tmp_path):
    if subprocess.run("unshare --net ip link set lo up", shell=True, capture_output=True).returncode:
        pytest.skip("needs a network namespace, and so root on Linux")
    (tmp_path / "home").mkdir()
    script = f"ip link set lo up && {sys.executable} -m afs demo && grep -m2 ^Ip: /proc/net/snmp"
    printed = output(
        "unshare",
        "--net",
        "sh",
        "-c",
        script,
        cwd=tmp_path,
        env=os.environ | {"HOME": str(tmp_path / "home")},
    )
    counters = dict(zip(*(line.split() for line in printed.splitlines()[-2:]), strict=True))
    assert counters["OutNoRoutes"] == "0"
    assert Image.open(tmp_path / "out/demo.png").width == 3 * 512
    assert not list((tmp_path / "home").iterdir())
