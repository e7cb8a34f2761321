"""`steered` learns as it runs: at every step, who talks, who has talked, and where."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from binaural_loc.arrays import Array
from binaural_loc.geometry import LATERAL_STEP, LATERALS, POLAR_STEP, POLARS, to_lateral_polar
from binaural_loc.heads import Head, load_head
from binaural_loc.heads.likeness import Family
from binaural_loc.models.base import MOST_TALKERS
from binaural_loc.models.steered import LATELY, LEAST_SCALE, OFFSET, SCALE, TALKING
from binaural_loc.models.steering import BINS, CELLS, HOP, RINGS, SPAN, STRIDE, WINDOW, Tables, steering_tables
from binaural_loc.simulation.corpus import in_parallel
from binaural_loc.simulation.filters import BLOCK
from binaural_loc.simulation.rigs import Rig
from binaural_loc.simulation.scenes import Scene
from binaural_loc.training.export import Step
from binaural_loc.training.networks.polar import CUES
from binaural_loc.training.networks.spectra import short_time_power
from binaural_loc.training.networks.steered import Heard, SteeredNetwork, remember
from binaural_loc.training.settings import SteeredSettings
from binaural_loc.training.tasks.base import Batch, Task

BLOCKS = HOP // BLOCK
WINDOWS = ((12, 1), (SPAN, 2), (2, 1))
"""For talking, lately and just voiced: so many steps must hold so many voiced blocks."""
PEAK_WIDTH = 1.3
"""In cones. A label is a peak this wide, so a peak's height is about the odds that a talker is that near."""
QUERIES = 4
"""Talkers and moments in each scene at which the cone is searched."""


class SteeredTask(Task):
    network: SteeredNetwork
    serves_any_head = True

    def __init__(self, settings: SteeredSettings) -> None:
        self.settings, self.network = settings, SteeredNetwork()

    def prepare(self, rigs: Sequence[Rig]) -> None:
        def tables(head: Head) -> list[Tensor]:
            *small, points = map(torch.from_numpy, steering_tables(head))
            return [*small, points.half()]

        human = load_head("human")
        people, self._described = Family.of([human]), [human, *(rig.described for rig in rigs)]
        self._rows = {id(rig): row for row, rig in enumerate(rigs, 1)}
        self._humanlike = [True, *in_parallel(lambda rig: people.admits(rig.head, slack=0.25), rigs)]
        self._tables = [torch.stack(table) for table in zip(*in_parallel(tables, self._described), strict=True)]

    def example(self, scene: Scene, rng: np.random.Generator) -> dict[str, Array]:
        row = self._rows[id(scene.rig)]
        row *= not (self._humanlike[row] and rng.random() < self.settings.average_share)
        count, steps = len(scene.voiced), scene.voiced.shape[1] // BLOCKS
        ends = BLOCKS * np.arange(1, steps + 1)
        voiced = np.pad(scene.voiced.cumsum(1), ((0, 0), (1, 0)))
        states = np.zeros((3, MOST_TALKERS, steps), np.float32)
        states[:, :count] = [voiced[:, ends] - voiced[:, np.maximum(ends - BLOCKS * n, 0)] >= k for n, k in WINDOWS]

        # A silent talker is labelled where they were last heard.
        last = np.maximum.accumulate(scene.voiced * np.arange(scene.voiced.shape[1]), 1)[:, ends - 1]
        lateral, polar = to_lateral_polar(np.take_along_axis(scene.directions, last[..., None], 1))
        places = np.zeros((2, MOST_TALKERS, steps), np.float32)
        places[:, :count] = (lateral - LATERALS[0]) / LATERAL_STEP, (polar - POLARS[0]) / POLAR_STEP

        head = self._described[row]
        moments = np.argwhere(states[LATELY] * (head.knows_front or head.knows_elevation))
        queries = moments[rng.integers(len(moments), size=QUERIES)] if len(moments) else np.full((QUERIES, 2), -1)
        sounds = {"audio": scene.audio[:, : steps * HOP], "direct": scene.direct[:, : steps * HOP]}
        return sounds | {"head": np.array(row), "states": states, "places": places, "queries": queries}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        audio = batch["audio"]
        tail = audio.new_zeros(len(audio), 2, WINDOW - STRIDE)
        total, direct, rest = (
            short_time_power(sound, tail, STRIDE, range(1, BINS + 1))
            for sound in (audio, batch["direct"], audio - batch["direct"])
        )
        mask = direct / (direct + rest + 1e-12)
        (guess, anyone, _), _ = self.network.speech(total, self.network.speech.initial_state(len(audio)))
        located = max(1, round(self.settings.located_share * len(audio)))
        return self._place_losses({name: value[:located] for name, value in batch.items()}, mask[:located]) | {
            "speech": 30 * binary_cross_entropy_with_logits(guess, mask),
            "anyone": 20 * binary_cross_entropy_with_logits(anyone, batch["states"].amax(2).mT),
        }

    def _place_losses(self, batch: Batch, mask: Tensor) -> dict[str, Tensor]:
        audio = batch["audio"]
        self._tables = [table.to(audio.device) for table in self._tables]
        tables = [table[batch["head"]] for table in self._tables[:4]]
        heard, _ = self.network(audio, tables, self.network.initial_state(len(audio)))

        away = batch["places"][:, 0, ..., None] - torch.arange(len(LATERALS), device=audio.device)
        peaks = batch["states"][..., None] * torch.exp(-((away / PEAK_WIDTH) ** 2) / 2)[:, None]
        labels, nearest = peaks.max(2)
        verdicts = heard.verdicts[..., :-1].transpose(1, 2)
        found = binary_cross_entropy_with_logits(verdicts[:, :OFFSET], labels, reduction="none").sum(3).mean((0, 2))
        first = binary_cross_entropy_with_logits(heard.first_verdict[..., :-1], labels[:, TALKING]) * len(LATERALS)

        # A Laplace likelihood, scaled so that the surest talkers do not take all the gradient.
        error = (verdicts[:, OFFSET] - away.gather(1, nearest[:, LATELY, None])[:, 0]).abs()
        scale = verdicts[:, SCALE].clamp(max=3).exp() + LEAST_SCALE
        misfit = (error / scale + (scale / LEAST_SCALE).log()) * scale.detach().sqrt() * labels[:, LATELY].sqrt()

        return {
            "talking": found[0],
            "lately": found[1],
            "voiced": 0.3 * found[2],
            "first": 0.3 * first,
            "offset": 0.1 * misfit.sum(2).mean(),
            "direct": 5 * binary_cross_entropy_with_logits(heard.direct, mask),
            "polar": 1.5 * self._polar_loss(heard, batch),
        }

    def _polar_loss(self, heard: Heard, batch: Batch) -> Tensor:
        """Search the cones round the network's own lateral estimate, with what it remembers at that moment."""
        talker, step = batch["queries"].clamp(min=0).unbind(2)
        scene, device = torch.arange(len(step), device=step.device)[:, None], step.device
        place, polar = batch["places"][scene, :, talker, step].unbind(2)
        cone = place.round().long().clamp(0, len(LATERALS) - 1)
        offset, scale = heard.verdicts.detach()[scene, step, OFFSET:, cone].unbind(2)
        # An estimate read at the true cone is better than a real one, so noise of its own scale is added.
        scale = scale.clamp(max=3).exp() + LEAST_SCALE
        estimate = cone + offset + 0.6 * scale * torch.randn_like(scale)
        first = (estimate.round().long() - RINGS // 2).clamp(0, len(LATERALS) - RINGS)
        rings = first[..., None] + torch.arange(RINGS, device=device)

        columns, steps = rings.flatten(1), heard.retention.shape[1]
        past = torch.arange(steps, device=device)[:, None] <= step.repeat_interleave(RINGS, 1)[:, None]
        shares = heard.shares.gather(4, columns[:, None, None, None].expand(*heard.shares.shape[:4], -1))
        retention = heard.retention.gather(2, columns[:, None].expand(-1, steps, -1))
        memory = remember(heard.cues, shares * past[:, :, None, None], retention * past, shares.new_zeros(()))

        cones, points = self._tables[4:]
        head, cosines = batch["head"][:, None], torch.cos((rings - len(LATERALS) // 2) * LATERAL_STEP)
        scores = self.network.polar(
            memory.unflatten(3, (QUERIES, RINGS)).permute(0, 3, 1, 2, 4).flatten(0, 1),
            cones[head, first + RINGS // 2].flatten(0, 1),
            points[head[..., None], rings].flatten(0, 1).float(),
            torch.stack([rings - estimate[..., None], scale[..., None].expand_as(rings), cosines], 3).flatten(0, 1),
        )
        # The truth is shared among its four neighbours on the grid, so that their mean is the truth.
        across = (1 - (rings - place.clamp(first, first + RINGS - 1)[..., None]).abs()).clamp(min=0)
        turn = (torch.arange(len(POLARS), device=device) - polar[..., None]) % len(POLARS)
        around = (1 - torch.minimum(turn, len(POLARS) - turn)).clamp(min=0)
        truth = (across[..., None] * around[..., None, :]).flatten(2).flatten(0, 1)
        asked = (batch["queries"][..., 0] >= 0).flatten()
        loss: Tensor = -((truth * scores.flatten(1).log_softmax(1)).sum(1) * asked).sum() / asked.sum().clamp(min=1)
        return loss

    def steps(self) -> dict[str, Step]:
        def run(audio: Tensor, *rest: Tensor) -> list[Tensor]:
            heard, state = self.network(audio, list(rest[:4]), list(rest[4:-1]))
            return [heard.verdicts, *state, remember(heard.cues, heard.shares, heard.retention, rest[-1])]

        *small, cones, points = (torch.from_numpy(table)[None] for table in steering_tables(load_head("human")))
        inputs = {"audio": torch.zeros(1, 2, HOP)} | dict(zip(Tables._fields, small, strict=False))
        search = {
            "memory": torch.zeros(1, BINS // 2, CUES, RINGS),
            "cone": cones[:, 0].clone(),
            "points": points[:, :RINGS].clone(),
            "estimate": torch.ones(1, RINGS, 3),
        }
        names = "tail", "bins", "votes", "first_pass", "second_pass", "loudness", "speech"
        state = dict(zip(names, self.network.initial_state(1), strict=True))
        return {
            "step": Step(run, inputs, ["verdicts"], state | {"cues": torch.zeros(1, BINS // 2, CUES, CELLS)}),
            "polar": Step(lambda *given: [self.network.polar(*given)], search, ["scores"]),
        }
