"""Training a learner by its name."""

from greenctl.scenario.models.learners import DqnSettings, PpoSettings
from greenctl.studies.packet.learners.dqn import train_dqn
from greenctl.studies.packet.learners.ppo import train_ppo
from greenctl.studies.packet.learners.training import TrainingTask
from greenctl.studies.packet.policies.learned import NetworkPolicy
from greenctl.studies.packet.report import Training
from greenctl.support.progress import Progress


def train_learner(
    algo: str, work: TrainingTask, settings: PpoSettings | DqnSettings, progress: Progress
) -> tuple[NetworkPolicy, Training]:
    trainer = {"ppo": train_ppo, "dqn": train_dqn}[algo]
    return trainer(work, settings, progress)  # type: ignore[operator]
