import pytest
import torch

from crib_agents.training.learners.muon import Muon, orthogonalised


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_evens_out_a_step_and_keeps_its_directions(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    sizes = left.T @ orthogonalised(left * torch.logspace(0, -2, 8) @ right) @ right.T
    assert torch.allclose(sizes, sizes.diag().diag(), atol=1e-3)
    assert 0.6 < sizes.diag().min() <= sizes.diag().max() < 1.3


def test_muon_finds_a_matrix_in_its_faint_directions_too():
    torch.manual_seed(0)
    wanted, found = torch.randn(4, 4) / 4, torch.zeros(4, 4, requires_grad=True)
    muon = Muon([found], weight_decay=0)
    for step in range(200):
        muon.param_groups[0]["lr"] = 0.01 * (1 - step / 200)
        muon.zero_grad()
        ((found - wanted) ** 2 * torch.logspace(0, -2, 4)).sum().backward()
        muon.step()
    assert torch.allclose(found, wanted, atol=0.01)
