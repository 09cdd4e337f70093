import pytest
import torch
from torch import nn

from afs_models.errors import AfsError
from afs_models.training.objectives.objective import Objective
from afs_models.training.recipe import Recipe
from afs_models.training.trainer import Trainer

RECIPE = Recipe("compact", {"error": 1}, 1e-2, 1e-4, batch=8, warm_up=3, largest_gradient=3)


class Regression(Objective):
    def __init__(self, noise=0.0):
        super().__init__()
        torch.manual_seed(0)
        self.any_name = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4))
        self.frozen, self.noise = nn.Linear(4, 4).requires_grad_(False), noise

    def forward(self, batch):
        x = torch.randn(batch, 4)
        return {"error": (self.any_name(x) - self.frozen(x) + self.noise).square().mean()}


def trainer(**options):
    objective = Regression(**options)
    return Trainer(RECIPE, 10, objective, objective)


@pytest.mark.parametrize("stop", [2, 6])
def test_a_resumed_run_ends_as_a_clean_one_with_every_networks_statistics(tmp_path, stop):
    clean, resumed = trainer(), trainer()
    while clean.done < 10:
        clean.step()
        if clean.done == stop:
            clean.save(tmp_path / "state")
    resumed.load(tmp_path / "state")
    while resumed.done < 10:
        resumed.step()
    torch.testing.assert_close(resumed.objective.state_dict(), clean.objective.state_dict(), atol=0, rtol=0)
    assert not [key for key in torch.load(tmp_path / "state")["state"] if key.startswith("frozen")]


def test_the_learning_rate_warms_up_and_ends_at_the_final_one():
    run, rates = trainer(), []
    for _ in range(10):
        rates.append(run.optimiser.param_groups[0]["lr"])
        run.step()
    assert rates[0] == pytest.approx(1e-3) and max(rates) == rates[3] > 7e-3
    assert run.optimiser.param_groups[0]["lr"] == pytest.approx(1e-4)


def test_a_loss_that_is_not_finite_stops_the_run():
    with pytest.raises(AfsError, match="not finite at step 0"):
        trainer(noise=torch.nan).step()
