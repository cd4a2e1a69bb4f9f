"""`preset: paper` for PPO and DQN."""

from greenctl.scenario.models.learners import DqnSettings, PpoSettings
from greenctl.studies.packet.learners.paper.dqn import train_paper_dqn
from greenctl.studies.packet.learners.paper.policy import PaperPolicy
from greenctl.studies.packet.learners.paper.ppo import train_paper_ppo
from greenctl.studies.packet.learners.torch_setup import diverged
from greenctl.studies.packet.policies.validator import Task
from greenctl.studies.packet.report import Training
from greenctl.support.progress import Progress


def train_paper(
    task: Task, algo: str, settings: PpoSettings | DqnSettings, progress: Progress
) -> tuple[PaperPolicy, Training, dict[str, bytes]]:
    """Return the policy, how its training went, and the files that hold it."""
    if isinstance(settings, PpoSettings):
        policy, training = train_paper_ppo(task, settings, progress)
    else:
        policy, training = train_paper_dqn(task, settings, progress)
    if not policy.is_sound:
        raise diverged(algo)
    return policy, training, policy.files()
