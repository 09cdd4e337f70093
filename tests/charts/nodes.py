"""Stands where KubeRay would: starts a Ray node for each group of a plan, and deploys its config."""

import json
import signal
import subprocess
import sys
from pathlib import Path

from afs.embedded_ray import private_environment

plan = json.loads(Path(sys.argv[1]).read_text())
with private_environment():
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for node in plan["nodes"]:
            head = {} if cluster.head_node else {"include_dashboard": False}
            cluster.add_node(node_ip_address="127.0.0.1", object_store_memory=2**27, **head, **node)
        for command in plan["commands"]:
            words = [word.replace("ADDRESS", cluster.address) for word in command]
            subprocess.run([Path(sys.executable).with_name(words[0]), *words[1:]], check=True)
            print(f"ran {words[0]}", flush=True)
        signal.pause()
    finally:
        cluster.shutdown()
