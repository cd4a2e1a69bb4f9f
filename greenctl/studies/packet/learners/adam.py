"""torch's Adam through its function. Its class imports torch's compiler, which takes 2 s."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    """The moments of some parameters."""

    def __init__(self, parameters: Iterable[Tensor], eps: float = 1e-8) -> None:
        self._parameters, self._eps = list(parameters), eps
        self._means = [torch.zeros_like(each) for each in self._parameters]
        self._squares = [torch.zeros_like(each) for each in self._parameters]
        self._steps = [each.new_zeros(()) for each in self._parameters]

    def descend(self, loss: Tensor, learning_rate: float) -> None:
        """Take one step down the gradient of `loss`."""
        gradients = [each.contiguous() for each in torch.autograd.grad(loss, self._parameters)]
        with torch.no_grad():
            adam(
                self._parameters,
                gradients,
                self._means,
                self._squares,
                max_exp_avg_sqs=[],
                state_steps=self._steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=learning_rate,
                weight_decay=0,
                eps=self._eps,
                maximize=False,
            )
