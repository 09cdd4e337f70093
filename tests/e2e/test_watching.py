"""A training job and the service, as Prometheus sees them."""

import json
import math
import os
from urllib.parse import urlencode

import pytest
import yaml

from tests.e2e.release import CHART
from tests.support.dashboards import TRAINING, queries

PROMETHEUS = os.environ.get("E2E_PROMETHEUS", "quay.io/prometheus/prometheus:v3.5.0")
RBAC = "rbac.authorization.k8s.io"


def scrape_config(monitor, namespace):
    """What the Prometheus Operator makes of a PodMonitor."""
    [endpoint] = monitor["spec"]["podMetricsEndpoints"]
    labels = ",".join(map("=".join, monitor["spec"]["selector"]["matchLabels"].items()))
    pods = {
        "role": "pod",
        "namespaces": {"names": [namespace]},
        "selectors": [{"role": "pod", "label": labels}],
    }
    return {
        "job_name": "afs",
        "scrape_interval": endpoint["interval"],
        "kubernetes_sd_configs": [pods],
        "relabel_configs": [
            {
                "action": "keep",
                "source_labels": ["__meta_kubernetes_pod_container_port_name"],
                "regex": endpoint["port"],
            },
            {"target_label": "namespace", "replacement": namespace},
            *(
                {"target_label": r["targetLabel"], "replacement": r["replacement"]}
                for r in endpoint["relabelings"]
            ),
        ],
    }


@pytest.fixture(scope="module")
def objects(release):
    text = release.helm("template", "afs", CHART, "--api-versions", "monitoring.coreos.com/v1")
    return {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(text) if item}


@pytest.fixture(scope="module")
def prometheus(release, objects):
    """Gives the values of a query."""
    name, config = (
        "prometheus",
        {"scrape_configs": [scrape_config(objects["PodMonitor", "afs"], release.namespace)]},
    )
    release.apply("ConfigMap", name, data={"config": json.dumps(config)})
    release.apply("ServiceAccount", name)
    release.apply(
        "Role",
        name,
        f"{RBAC}/v1",
        rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["list", "watch"]}],
    )
    role, account = {"apiGroup": RBAC, "kind": "Role", "name": name}, {"kind": "ServiceAccount", "name": name}
    release.apply("RoleBinding", name, f"{RBAC}/v1", roleRef=role, subjects=[account])
    container = {
        "name": name,
        "image": PROMETHEUS,
        "args": ["--config.file=/given/config", "--storage.tsdb.path=/tmp/data"],
        "readinessProbe": {"httpGet": {"path": "/-/ready", "port": 9090}},
        "volumeMounts": [{"name": name, "mountPath": "/given"}],
    }
    volume = {"name": name, "configMap": {"name": name}}
    release.apply(
        "Pod", name, spec={"serviceAccountName": name, "containers": [container], "volumes": [volume]}
    )
    release.kubectl("wait", "--for=condition=Ready", "--timeout=300s", f"pod/{name}")

    def values(query):
        path = f"/api/v1/namespaces/{release.namespace}/pods/{name}:9090/proxy/api/v1/query"
        reply = json.loads(release.kubectl("get", "--raw", f"{path}?{urlencode({'query': query})}"))
        return [float(series["value"][1]) for series in reply["data"]["result"]]

    return values


def test_training_leaves_a_pack_and_every_panel_and_alert_gets_data(release, objects, prometheus):
    waiting = queries(objects)
    release.upgrade("--set=training.enabled=true", f"--set-json=training.args={json.dumps(TRAINING.split())}")

    def training_status():
        [job] = release.get("rayjobs")["items"]
        return job.get("status", {}).get("jobStatus")

    def all_seen():
        release.python(
            "import contextlib\nwith contextlib.suppress(afs.AfsError): engine.swap(engine.swap(a, b).data, b'no photo')"
        )
        waiting.difference_update([query for query in waiting if any(map(math.isfinite, prometheus(query)))])
        return not waiting or training_status() == "FAILED"

    release.until(all_seen)
    assert release.until(lambda: {training_status()} & {"SUCCEEDED", "FAILED"}) == {"SUCCEEDED"}
    [head] = release.pods("head")
    assert "trained is ready" in release.run(head, "afs", "models", "pull", "trained")
    release.upgrade("--set=training.enabled=false")
    release.until(lambda: prometheus("up") == [1] * 5)  # the head, and a pod of each deployment
