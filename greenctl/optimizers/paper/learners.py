"""`preset: paper` for PPO and DQN."""

from greenctl.optimizers.paper.dqn import train_paper_dqn
from greenctl.optimizers.paper.policy import PaperPolicy
from greenctl.optimizers.paper.ppo import train_paper_ppo
from greenctl.optimizers.torch_setup import diverged
from greenctl.optimizers.training import TrainingTask
from greenctl.progress import Progress
from greenctl.results.packet import Training
from greenctl.scenario.models.learners import DqnSettings, PpoSettings


def train_paper(
    task: TrainingTask, algo: str, settings: PpoSettings | DqnSettings, progress: Progress
) -> tuple[PaperPolicy, Training, dict[str, bytes]]:
    """Return the policy, how its training went, and the files that hold it."""
    if isinstance(settings, PpoSettings):
        policy, training = train_paper_ppo(task, settings, progress)
    else:
        policy, training = train_paper_dqn(task, settings, progress)
    if not policy.is_sound:
        raise diverged(algo)
    return policy, training, policy.files()
