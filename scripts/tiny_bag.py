"""Make examples/tiny_bag again, once it has been removed: `python -m scripts.tiny_bag`."""

from pathlib import Path

import numpy as np

from binaural_loc.arrays import RATE
from binaural_loc.heads import load_head
from binaural_loc.simulation.bag_writing import write_bag
from binaural_loc.simulation.corpus import Corpus
from binaural_loc.simulation.rigs import measured_rig
from binaural_loc.simulation.scenes import Scene, make_scene
from binaural_loc.simulation.settings import SceneSettings
from binaural_loc.simulation.sounds import Sounds, read_sounds
from binaural_loc.simulation.synthetic import rush

ROOT = Path(__file__).parents[1]
SEED = 0
SETTINGS = SceneSettings(
    seconds=5,
    talker_odds=(0, 0, 1),
    together_share=0,
    level_spread_db=0,
    apart_deg=30,
    elevation_deg=(0, 0),
    distance_m=(1, 2),
    turning_share=1,
    t60_s=(0.3, 0.3),
    snr_db=(20, 20),
    sources_share=0,
    flaws_share=0,
)


def scene(seed: int = SEED) -> Scene:
    """Two of the demo's voices, heard by the average head, which turns once."""
    rng = np.random.default_rng(seed)
    voices, air = Sounds(read_sounds([ROOT / "binaural_loc" / "demo" / "voices.flac"])), Sounds([rush(rng, 4 * RATE)])
    return make_scene(Corpus([measured_rig(load_head("human"), rng)], voices, air, air, air), SETTINGS, rng)


if __name__ == "__main__":
    write_bag(scene(), ROOT / "examples" / "tiny_bag")
