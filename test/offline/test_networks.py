"""The networks as they train, against the shipped files as they run."""

import numpy as np
import pytest
import torch

from binaural_loc.arrays import RATE
from binaural_loc.heads import load_head
from binaural_loc.models import read_model
from binaural_loc.models.graph import Graph
from binaural_loc.models.steering import BINS, CELLS, RINGS, Tables, steering_tables
from binaural_loc.simulation.scenes import make_scene
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.training.networks.polar import CUES
from binaural_loc.training.networks.steered import remember
from binaural_loc.training.optimiser import orthogonalised
from binaural_loc.training.run import make_task
from binaural_loc.training.tasks.auralnet import masked_loss
from binaural_loc.training.tasks.bil import absolute_cosine_loss


@pytest.fixture(scope="module")
def audio(corpus):
    settings = SceneSettings(seconds=2.4, talker_odds=(0, 0, 1), flaws_share=0)
    return make_scene(corpus, settings, np.random.default_rng(3)).audio[None]


def shipped(kind, **tables):
    return make_task(kind, {}, kind).network.eval().requires_grad_(False), Graph(read_model(kind), "step", **tables)


def streamed(graph, audio, hop):
    return [output for block in np.split(audio, audio.shape[-1] // hop, -1) for output in graph(audio=block).values()]


@pytest.mark.parametrize(("kind", "size"), [("auralnet", 1_110_000), ("bil", 856_000)])
def test_the_papers_networks_have_their_sizes(kind, size):
    assert sum(weight.numel() for weight in make_task(kind, {}).network.parameters()) == pytest.approx(size, rel=0.005)


def test_streamed_bil_equals_the_training_pass(audio):
    network, graph = shipped("bil")
    whole, _ = network(torch.from_numpy(audio), network.initial_state(1))
    np.testing.assert_allclose(np.concatenate(streamed(graph, audio, 1536), 1), whole, atol=2e-3)


def test_streamed_auralnet_equals_the_training_pass_on_the_last_second(audio):
    network, graph = shipped("auralnet")
    _, whole, _ = network(torch.from_numpy(audio[..., -RATE:]), network.initial_state(1))
    np.testing.assert_allclose(streamed(graph, audio, 1600)[-1], whole, atol=5e-3)


def test_streamed_steered_equals_the_training_pass(audio):
    *tables, cones, points = (table[None] for table in steering_tables(load_head("human")))
    network, graph = shipped("steered", **dict(zip(Tables._fields, tables, strict=False)))
    heard, _ = network(torch.from_numpy(audio), list(map(torch.from_numpy, tables)), network.initial_state(1))
    live = streamed(graph, audio, 800)
    np.testing.assert_allclose(np.concatenate(live, 1), heard.verdicts, atol=0.02)

    memory = remember(heard.cues, heard.shares, heard.retention, torch.zeros(1, BINS // 2, CUES, CELLS))
    np.testing.assert_allclose(graph.state("cues"), memory, atol=0.01 * float(memory.abs().max()))
    search = {"memory": memory[..., 20:25].numpy().copy(), "cone": cones[:, 22], "points": points[:, 20:25]}
    search["estimate"] = np.ones((1, RINGS, 3), np.float32)
    wanted = network.polar(*map(torch.from_numpy, search.values()))
    np.testing.assert_allclose(Graph(read_model("steered"), "polar")(**search)["scores"], wanted, atol=0.02)


def test_auralnet_takes_other_sectors():
    network = make_task("auralnet", {"azimuth_sectors": 12, "elevation_sectors": 5}).network
    coarse, fine, _ = network(torch.randn(2, 2, RATE), network.initial_state(2))
    assert (coarse.shape, fine.shape) == ((2, 12), (2, 12, 5, 3))


def test_auralnets_angles_count_only_where_someone_talks():
    truth, fine = torch.zeros(2, 8, 3, 3), torch.rand(2, 8, 3, 3)
    truth[0, 1, 2], fine[0, 1, 2] = torch.tensor([1, 0.5, 0.5]), torch.tensor([0, 0.7, 0.4])
    losses = masked_loss(torch.zeros(2, 8), fine, truth)
    assert float(losses["azimuth"]) == pytest.approx(0.5 * 0.2)
    assert float(losses["elevation"]) == pytest.approx(0.3 * 0.1)
    assert float(losses["coarse"]) == pytest.approx(0.2 * 8 * np.log(2))


def test_bils_loss_forgives_the_opposite_direction():
    estimates = torch.tensor([[2.0, 0], [-1, 0], [0, 1]])
    assert absolute_cosine_loss(estimates, torch.tensor([[1.0, 0]])).tolist() == pytest.approx([0, 0, 1])


def test_muon_evens_out_the_singular_values():
    matrices = torch.randn(3, 16, 40, generator=torch.Generator().manual_seed(0)) * torch.linspace(0.1, 3, 16)[:, None]
    values = torch.linalg.svdvals(orthogonalised(matrices))
    assert 0.6 < values.min() < values.max() < 1.25
