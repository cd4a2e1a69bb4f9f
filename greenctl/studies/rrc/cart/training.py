"""Training CART on RRC demand: the data set, a tree for each cell, and their scores."""

import time

import numpy as np

from greenctl.scenario.models.cart import CartSettings
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.rrc.cart import populations as cart_data
from greenctl.studies.rrc.cart.fit import (
    Hyperparameters,
    resolve_hyperparameters,
    train_cell,
    trained_groups,
)
from greenctl.studies.rrc.cart.policy import CartPolicy
from greenctl.studies.rrc.cart.scores import mean_scores, score_cell
from greenctl.studies.rrc.cart.tables import export_data_set, read_data_set
from greenctl.studies.rrc.network import RrcNetwork
from greenctl.studies.rrc.report import CartTraining
from greenctl.support.progress import Progress


def train(
    scenario: Scenario, network: RrcNetwork, progress: Progress
) -> tuple[CartPolicy, CartTraining, bytes]:
    """Return the trees, how they score, and the data set as CSV."""
    start = time.perf_counter()
    params, rng = (
        resolve_hyperparameters(scenario.optimizers.cart),
        np.random.default_rng(scenario.simulation.seed),
    )
    data = _data_set(network, scenario.optimizers.cart, params, rng, progress)
    groups, seed = trained_groups(network, data), int(rng.integers(2**32))

    policies, scores, studied = {}, {}, []
    for index, cell in enumerate(network.cells):
        progress("growing trees", index / len(network.cells), f"{index:,} cells")
        trained = train_cell(network, index, data, groups, params, seed)
        policies[cell.name], scores[cell.name] = trained.policy, score_cell(trained)
        if params.studies:
            studied.append(trained)
    studies = None
    if studied:
        from greenctl.studies.rrc.cart.comparisons import run_studies

        studies = run_studies(studied, params, seed, progress)

    table, exported = export_data_set(network, data)
    training = CartTraining(
        **mean_scores(list(scores.values())),
        seconds=time.perf_counter() - start,
        steps=int(np.sum(~data.held_out)),
        held_out_populations=int(np.sum(data.held_out)),
        exported_populations=exported,
        labels=data.labels,
        cells=scores,
        studies=studies,
    )
    return CartPolicy(guard=params.guard, groups=groups, cells=policies), training, table


def _data_set(
    network: RrcNetwork,
    settings: CartSettings,
    params: Hyperparameters,
    rng: np.random.Generator,
    progress: Progress,
) -> cart_data.DataSet:
    if settings.demand_file:
        return read_data_set(network, settings, params.held_out_share, rng)
    if params.sampling == "grid":
        sample = cart_data.grid_sample(network, params.held_out_share, rng)
    else:
        sample = cart_data.random_sample(network, settings.populations, params.held_out_share, rng)
    if params.labels == "simulated":
        return cart_data.simulated_data(network, sample, rng, progress)
    return cart_data.exact_data(network, sample, progress)
