"""The simulator, and a step of training."""

from dataclasses import replace
from functools import partial
from itertools import cycle

import numpy as np
import pyroomacoustics as pra
from timing import TWO_TALKERS, Material, cpu_s

from binaural_loc.arrays import RATE
from binaural_loc.heads import load_head
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.recipe import read_recipe
from binaural_loc.simulation.rigs import measured_rig
from binaural_loc.simulation.scenes import make_scene, random_room
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.synthetic import Rng

SCENES = 100
ONE_ROOM = TWO_TALKERS.changed(seconds=1, room_m=(6, 6))


def peer(corpus: Corpus, ears: list[pra.MeasuredDirectivity] | None, rng: Rng) -> None:
    """Two talkers and no noise, heard through a head or by two bare microphones."""
    room = random_room(ONE_ROOM, rng)
    absorption, order = pra.inverse_sabine(room.t60_s, room.size)
    box = pra.ShoeBox(room.size, fs=RATE, materials=pra.Material(absorption), max_order=order)
    for _ in range(2):
        box.add_source(rng.uniform(0.3, room.size - 0.3), signal=corpus.speech.excerpt(rng, RATE))
    box.add_microphone_array(room.listener[:, None] + [[0, 0], [0.09, -0.09], [0, 0]], directivity=ears)
    box.simulate()


def simulation(material: Material) -> None:
    corpus, rng = material.corpus, np.random.default_rng(0)
    pra.constants.set("num_threads", 1)
    head = corpus.rigs[0].ears
    grid, upright = pra.doa.GridSphere(cartesian_points=head.directions.T), pra.Rotation3D([0, 0, 0])
    ears = [pra.MeasuredDirectivity(upright, grid, head.responses[:, ear], RATE) for ear in range(2)]

    def ours(chosen: Corpus, settings: SceneSettings) -> None:
        for _ in range(round(SCENES / settings.seconds)):
            make_scene(chosen, settings, rng)

    runs = {
        "pyroomacoustics, a 6 m room through a head": (partial(peer, corpus, ears, rng), 1),
        "pyroomacoustics, that room with no head": (partial(peer, corpus, None, rng), 1),
        "ours, that room through that head": (partial(ours, replace(corpus, rigs=corpus.rigs[:1]), ONE_ROOM), SCENES),
        "ours, default scenes of 1 s": (partial(ours, corpus, SceneSettings(seconds=1)), SCENES),
        "ours, default scenes of 50 s": (partial(ours, corpus, SceneSettings(seconds=50)), SCENES),
    }
    rates = [seconds for _, seconds in runs.values()] / cpu_s([run for run, _ in runs.values()], 5)
    for name, rate in zip(runs, rates.T, strict=True):
        print(f"{name:44} {np.median(rate):5.1f} s of scenes a second  {np.median(rate / rates[:, 0]):.1f} x the peer")


def training(material: Material) -> None:
    """With each shipped recipe, leaving out its echoes."""
    import torch

    from binaural_loc.training.batches import Batches
    from binaural_loc.training.optimiser import Optimiser
    from binaural_loc.training.run import TASKS, make_task
    from binaural_loc.training.settings import TrainingSettings

    def time_step(kind: str) -> None:
        recipe = read_recipe(kind, ())
        settings, task = TrainingSettings().changed(**recipe["training"]), make_task(kind, recipe["network"], kind)
        task.prepare(corpus.rigs)
        scenes = SceneSettings().changed(**recipe["scenes"])
        batches, optimiser = Batches(task, corpus, scenes, settings, [0]), Optimiser(task.network, settings)
        made, numbers = [], cycle(range(len(settings.splits)))

        def learn() -> None:
            batch = {name: value.float() if value.is_floating_point() else value for name, value in made.pop().items()}
            with torch.autocast("cpu", enabled=settings.bfloat16):
                loss = sum(task.losses(batch).values())
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()

        making, learning = np.median(cpu_s([lambda: made.append(batches[next(numbers)]), learn], 5), 0)
        sound_s = settings.batch * scenes.seconds
        print(f"{kind:9} {sound_s:4.0f} s of sound: {making:.2f} s to make, {learning:.2f} s to learn")

    corpus = replace(material.corpus, rigs=[measured_rig(load_head(material.sofa), np.random.default_rng(0))])
    for kind in TASKS:
        time_step(kind)
