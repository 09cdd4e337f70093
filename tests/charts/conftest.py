import pytest
import yaml

from tests.support.programs import ROOT, output, program

MONITORING = ("--api-versions", "monitoring.coreos.com/v1")


@pytest.fixture(scope="session")
def render():
    def objects(*options):
        text = output(
            program("helm"), "template", "afs", ROOT / "charts/afs", "-n", "faces", *MONITORING, *options
        )
        return {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(text) if item}

    return objects
