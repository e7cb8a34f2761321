"""What a recipe can say about scenes."""

from dataclasses import dataclass

from binaural_loc.errors import InputError
from binaural_loc.settings import Settings, setting


@dataclass(frozen=True)
class SceneSettings(Settings):
    """Two numbers are a range to draw from. A share is the probability for each scene."""

    seconds: float = setting(3.0, "The length of a scene.", 0.5, 600)
    talker_odds: tuple[float, ...] = setting((1, 3, 3, 2), "The odds of 0, 1, 2 ... talkers; at most 4.", 0, 1000)
    together_share: float = setting(0.5, "All talk from start to end. Otherwise each starts and stops at random.", 0, 1)
    level_spread_db: float = setting(6.0, "Talkers lie up to this far above or below each other's mean level.", 0, 30)
    apart_deg: float = setting(10.0, "The least difference in lateral angle between talkers at the start.", 0, 30)
    elevation_deg: tuple[float, ...] = setting((-60, 75), "Where talkers may be.", -90, 90)
    upright_share: float = setting(0.6, "Talkers stay near the height of the ears.", 0, 1)
    distance_m: tuple[float, ...] = setting((0.7, 4), "From the head, as far as the walls allow.", 0.3, 30)
    walking_share: float = setting(0.0, "For each talker: walks round the head at up to 40 degrees a second.", 0, 1)
    turning_share: float = setting(0.0, "The head turns once, at 30 to 180 degrees a second.", 0, 1)
    room_m: tuple[float, ...] = setting((3, 14), "The length and the width of the room.", 2, 50)
    t60_s: tuple[float, ...] = setting((0.12, 1.0), "The reverberation time.", 0.02, 3)
    snr_db: tuple[float, ...] = setting((-5, 30), "All speech over the diffuse noise, at the ears.", -40, 100)
    sources_share: float = setting(0.5, "One or two noises come from places of their own.", 0, 1)
    sources_snr_db: tuple[float, ...] = setting((-3, 20), "All speech over those noises.", -40, 100)
    synthetic_clips: int = setting(100, "Made-up noises (hum, servos, clatter, music) added to the folder's.", 1, 20000)
    microphone_db: float = setting(1.0, "The usual difference in gain between the microphones.", 0, 10)
    flaws_share: float = setting(0.25, "One flaw: hum on both wires, a narrow band, clipping or leading silence.", 0, 1)
    generated_heads: int = setting(0, "Bare pairs, spheres and lopsided shells added to the folder's heads.", 0, 2000)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("elevation_deg", "distance_m", "room_m", "t60_s", "snr_db", "sources_snr_db"):
            span = getattr(self, name)
            if len(span) != 2 or span[0] > span[1]:
                raise InputError(f"{name} cannot be {list(span)}: give two numbers, the lower first")
        if len(self.talker_odds) > 5 or not any(self.talker_odds):
            raise InputError(f"talker_odds cannot be {list(self.talker_odds)}: give up to five numbers, not all zero")
