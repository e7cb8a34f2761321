"""What a paper's recipe can say about its protocol."""

from dataclasses import dataclass

from binaural_loc.settings import Settings, setting


@dataclass(frozen=True)
class AuralNetProtocol(Settings):
    training_scenes: int = setting(98_136, "Seconds of sound to train on. Each takes 10 kB of memory.", 1, 500_000)
    test_scenes: int = setting(200, "For each number of talkers, SNR and kind of room.", 1, 5000)
    final_steps: tuple[int, ...] = setting((), "Further rounds of this many steps, for AuralNet alone.", 1, 10**9)
    final_learning_rate: float = setting(0.0015, "The highest learning rate in those rounds.", 1e-7, 1)


@dataclass(frozen=True)
class BilProtocol(Settings):
    snrs_db: tuple[float, ...] = setting(tuple(range(-25, 26, 5)), "The SNRs to test at.", -40, 100)
    noisy_repeats: int = setting(1, "Utterances at each SNR from each direction in each room.", 1, 100)
    clean_repeats: int = setting(2, "Utterances without noise from each direction in each room.", 1, 100)
    seconds: float = setting(2.0, "The length of an utterance.", 0.5, 10)
