"""The queries of the chart's dashboards and alerts, and a short run of training that feeds its own."""

import json
import re

TRAINING = (
    "--preset paper --samples 64 --steps 100 --batch 2 --layer convs.1 "
    "--weight identity=0 --weight lpips=0 --threads 1"
)


def panel_queries(objects, *names):
    files = objects["ConfigMap", "afs-dashboards"]["data"]
    boards = [json.loads(text) for file, text in files.items() if file.removesuffix(".json").endswith(names)]
    return {panel["targets"][0]["expr"] for board in boards for panel in board["panels"]}


def queries(objects):
    """Of the service and of training. Without its threshold, and counting any status, an alert must see data too."""
    rules = objects["PrometheusRule", "afs"]["spec"]["groups"][0]["rules"]
    return panel_queries(objects, "serving", "training") | {
        re.sub(r"(<|>|==) [\d.]+$", "", rule["expr"]).replace("INTERNAL|", "OK|") for rule in rules
    }
