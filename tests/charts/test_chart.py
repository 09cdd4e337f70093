import gzip
import json
import os
import shlex
import subprocess

import pytest
import yaml

from afs.embedded_ray import SERVE_ENVIRONMENT
from afs.serve.embedded import free_port
from afs.serve.graph import autoscaling
from afs.settings import read_settings
from tests.support.processes import Process, eventually
from tests.support.programs import ROOT, output, program

CHART = ROOT / "charts/afs"
KUBERAY = ROOT / os.environ.get("KUBERAY_CRDS", "../shared/kuberay")
VALUES = ["values.yaml", "values-small.yaml", "values-cpu.yaml", "values-gpu.yaml"]
EVERYTHING = [
    "--set=training.enabled=true,secrets.c2paSecret=signing",
    "--set=batch.enabled=true,batch.args={anonymize,s3://afs/batch/in,-o,s3://afs/batch/out}",
    "--set=route.enabled=true,route.gatewayClass=envoy,route.hostname=afs.example.org,route.tlsSecret=tls",
]


def pod_specs(node):
    if isinstance(node, dict) and "containers" in node:
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from pod_specs(child)


@pytest.mark.parametrize("values", VALUES)
def test_it_lints_and_agrees_with_the_settings_of_afs_serve(render, values):
    output(program("helm"), "lint", "--strict", CHART, "-f", CHART / values, *EVERYTHING)
    objects = render("-f", CHART / values, *EVERYTHING)
    service = objects["RayService", "afs"]["spec"]
    config = yaml.safe_load(service["serveConfigV2"])
    settings = read_settings(**config["applications"][0]["args"])
    for group in service["rayClusterConfig"]["workerGroupSpecs"]:
        own, offered = (
            getattr(settings, group["groupName"]),
            json.loads(shlex.split(group["rayStartParams"]["resources"])[0]),
        )
        assert offered.keys() == own.resources.keys()
        env = {
            variable["name"]: variable.get("value")
            for variable in group["template"]["spec"]["containers"][0]["env"]
        }
        assert SERVE_ENVIRONMENT.items() <= env.items() and env["AWS_EC2_METADATA_DISABLED"] == "true"
    for pod in pod_specs(objects):
        assert pod["securityContext"]["runAsNonRoot"] and all(
            c["resources"]["limits"] for c in pod["containers"]
        )


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("settings.synthesis.gpus=1", "cannot hold"),
        ("settings.style.min_replicas=9", "below min_replicas"),
        ("s3.endpoint=https://s3.example.org", "needs secrets"),
        ("service.prot=1", "prot"),
        ("batch.enabled=true", "must begin with swap or anonymize"),
    ],
)
def test_values_that_could_never_run_are_refused(render, value, message):
    with pytest.raises(AssertionError, match=message):
        render("--set", value)


def test_it_scales_as_afs_serve_does(render):
    [app] = yaml.safe_load(render()["RayService", "afs"]["spec"]["serveConfigV2"])["applications"]
    settings = read_settings(**yaml.safe_load((CHART / "values.yaml").read_text())["settings"])
    assert len(app["deployments"]) == 4
    for deployment in app["deployments"]:
        assert deployment["autoscaling_config"] == autoscaling(getattr(settings, deployment["name"]))


@pytest.mark.parametrize(
    ("value", "new_cluster"),
    [
        ("settings.synthesis.max_replicas=40,settings.style.target_requests=9", False),
        ("settings.synthesis.batch_size=2", True),
        ("pods.style.tolerations[0].key=spot", True),
        ("service.port=9001", True),
        ("secrets.token=another-token-0123456789", True),
    ],
)
def test_a_change_is_made_in_place_only_if_it_restarts_nothing(render, value, new_cluster):
    before, after = (render(*options)["RayService", "afs"]["spec"] for options in ((), ("--set", value)))
    heads = [spec["rayClusterConfig"]["headGroupSpec"]["template"]["metadata"] for spec in (before, after)]
    assert (heads[0] != heads[1]) == new_cluster
    if not new_cluster:
        apps = [yaml.safe_load(spec["serveConfigV2"])["applications"][0] for spec in (before, after)]
        assert apps[0]["args"] == apps[1]["args"] and apps[0] != apps[1]


def test_roles_take_secrets_or_annotations_in_place_of_the_one_pair_of_keys(render):
    objects = render(
        "--set=s3.endpoint=https://s3.example.org,roles.admin.secret=all,roles.stages.secret=little",
        "--set=roles.gateway.annotations.role=faces",
    )
    assert objects["ServiceAccount", "afs-gateway"]["metadata"]["annotations"] == {"role": "faces"}
    assert set(objects["Secret", "afs"]["data"]) == {"token", "tenants"}
    *_, synthesis = pod_specs(objects["RayService", "afs"])
    assert "little" in str(synthesis["initContainers"]) and "secretKeyRef" not in str(synthesis["containers"])


def test_training_arguments_stay_words(render):
    objects = render("--set=training.enabled=true", "--set-json", """training.args=["it's; rm -r x"]""")
    [job] = (item for (kind, _), item in objects.items() if kind == "RayJob")
    assert shlex.split(job["spec"]["entrypoint"])[-1] == "it's; rm -r x"


def test_a_batch_job_signs_and_is_scraped_and_holds_only_its_own_keys(render):
    objects = render(*EVERYTHING, "--set=training.enabled=false")
    [job] = (item for (kind, _), item in objects.items() if kind == "RayJob")
    head, worker = (pod["containers"][0] for pod in pod_specs(job))
    for container in (head, worker):
        env = {variable["name"]: variable for variable in container["env"]}
        assert env["AFS_C2PA_KEY"]["value"].startswith(container["volumeMounts"][1]["mountPath"])
        assert env["AWS_SECRET_ACCESS_KEY"]["valueFrom"]["secretKeyRef"]["name"] == "afs-batch"
    port = int(shlex.split(job["spec"]["entrypoint"])[-1])
    [name] = (each["name"] for each in head["ports"] if each["containerPort"] == port)
    assert objects["PodMonitor", "afs-batch"]["spec"]["podMetricsEndpoints"][0]["port"] == name
    assert {"port": port} in objects["NetworkPolicy", "afs"]["spec"]["ingress"][-1]["ports"]


def test_the_alerts_fire_when_they_should(render, tmp_path):
    (tmp_path / "rules.yaml").write_text(yaml.dump(render()["PrometheusRule", "afs"]["spec"]))
    cases = (ROOT / "tests/charts/alerts.yaml").read_text().replace("RELEASE", 'namespace="faces",afs="afs"')
    (tmp_path / "cases.yaml").write_text(cases)
    assert "SUCCESS" in output(program("promtool"), "test", "rules", "cases.yaml", cwd=tmp_path)


def open_definition(group, kind):
    """A CRD that takes any fields, for operators whose own is not at hand."""
    plural, schema = f"{kind.lower()}s", {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{plural}.{group}",
            "annotations": {"api-approved.kubernetes.io": "unapproved"},
        },
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": plural},
            "scope": "Namespaced",
            "versions": [version],
        },
    }


@pytest.fixture(scope="module")
def kube(tmp_path_factory):
    """A real API server. KubeRay's own CRDs are used where KUBERAY holds them, gzipped."""
    folder = tmp_path_factory.mktemp("kube")
    client, peer, api = (f"127.0.0.1:{free_port()}" for _ in range(3))
    output("openssl", "genrsa", "-out", folder / "key", "2048")
    (folder / "tokens").write_text("test-token,admin,1,system:masters\n")
    config = {
        "clusters": [
            {"name": "c", "cluster": {"server": f"https://{api}", "insecure-skip-tls-verify": True}}
        ],
        "users": [{"name": "u", "user": {"token": "test-token"}}],
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "x",
    }
    (folder / "config").write_text(yaml.dump(config))
    env = os.environ | {"KUBECONFIG": str(folder / "config"), "HOME": str(folder)}
    etcd = [
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls=http://{client}",
        f"--advertise-client-urls=http://{client}",
        f"--listen-peer-urls=http://{peer}",
    ]
    server = [
        *(f"--etcd-servers=http://{client}", f"--cert-dir={folder}", f"--token-auth-file={folder}/tokens"),
        *(
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={api.partition(':')[2]}",
        ),
        *(f"--service-account-key-file={folder}/key", f"--service-account-signing-key-file={folder}/key"),
        *(
            "--service-account-issuer=afs",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--endpoint-reconciler-type=none",
        ),
    ]

    def run(name, *arguments, **options):
        return output(program(name), *arguments, env=env, **options)

    with (
        Process([program("etcd"), *etcd], folder / "etcd.log"),
        Process([program("kube-apiserver"), *server], folder / "api.log") as api_server,
    ):
        eventually(
            lambda: (
                not subprocess.run(
                    [program("kubectl"), "get", "--raw=/readyz"], env=env, capture_output=True
                ).returncode
            )
        )
        real = [gzip.decompress(path.read_bytes()).decode() for path in KUBERAY.glob("*.yaml.gz")]
        kinds = {
            "gateway.networking.k8s.io": ["Gateway", "GRPCRoute"],
            "monitoring.coreos.com": ["PodMonitor", "PrometheusRule"],
        }
        kinds |= {} if real else {"ray.io": ["RayService", "RayJob"]}
        for definition in real + [
            yaml.dump(open_definition(group, kind)) for group in kinds for kind in kinds[group]
        ]:
            run("kubectl", "apply", "--server-side", "-f", "-", input=definition)
        run("kubectl", "wait", "--for=condition=Established", "crd", "--all")
        yield run
        api_server.process.kill()


@pytest.mark.parametrize("values", ["values.yaml", "values-cpu.yaml", "values-gpu.yaml"])
def test_it_installs_upgrades_and_leaves_its_secret(kube, values):
    space = ("-n", values.removesuffix(".yaml"))

    def secret():
        return kube("kubectl", *space, "get", "secret", "afs", "-o", "jsonpath={.data}")

    kube("helm", "install", "afs", CHART, *space, "--create-namespace", "-f", CHART / values)
    first = secret()
    kube(
        "helm",
        "upgrade",
        "afs",
        CHART,
        *space,
        "-f",
        CHART / values,
        *EVERYTHING,
        "--set=settings.synthesis.max_replicas=20",
    )
    assert "max_replicas: 20" in kube(
        "kubectl", *space, "get", "rayservice", "afs", "-o", "jsonpath={.spec.serveConfigV2}"
    )
    kube("helm", "uninstall", "afs", *space)
    # As the operator would, once it has deleted the pods.
    kube("kubectl", *space, "patch", "rayservice/afs", "--type=merge", '-p={"metadata": {"finalizers": []}}')
    kube("helm", "install", "afs", CHART, *space, "-f", CHART / values)
    assert secret() == first and "token" in first
