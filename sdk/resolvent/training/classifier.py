"""Fitting a DenseNetwork."""

import math
import time

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from resolvent.arrays import Bools, Floats
from resolvent.nn.dense import DenseNetwork, squash
from resolvent.training.context import Plot

_WIDTHS = (48, 24)
_BATCH = 256
_LEAST_STEPS = 1500
_EPOCHS = 20
_MOST_EPOCHS = 300
_POINTS = 10  # of the learning curve


def fit_classifier(
    features: Floats,
    targets: Floats | Bools,
    seed: int,
    deadline: float,
    plot: Plot = lambda *point: None,
) -> DenseNetwork:
    """A network whose score is the log-odds of the target, which may be any probability."""
    weights = np.r_[targets, 1.0 - targets]  # each example once as true and once as false
    kept = np.flatnonzero(weights > 1e-3)
    features = features[kept % len(targets)]
    labels = kept < len(targets)
    weights = weights[kept]
    scale = np.maximum(np.percentile(abs(features), 90, axis=0), 1e-3).astype("f4")
    inputs = squash(features, scale)
    mean = inputs.mean(axis=0)
    spread = np.maximum(inputs.std(axis=0), 0.05)
    inputs = (inputs - mean) / spread
    model = MLPClassifier(
        _WIDTHS,
        alpha=1e-2,
        batch_size=min(_BATCH, len(labels)),
        learning_rate_init=3e-3,
        random_state=np.random.RandomState(seed),
    )
    steps = math.ceil(len(labels) / _BATCH)
    epochs = min(max(_EPOCHS, _LEAST_STEPS // steps), _MOST_EPOCHS)
    began = time.time()
    with threadpool_limits(1):
        for epoch in range(1, epochs + 1):
            model.partial_fit(inputs, labels, weights, classes=[False, True])
            if not epoch % (epochs // _POINTS):
                plot("training loss", time.time() - began, epoch * steps, model.loss_)
            if time.time() > deadline:
                break
    matrices = model.coefs_
    biases = model.intercepts_
    # The standardisation moves into the first layer, and costs nothing at solve time.
    biases[0] = biases[0] - (mean / spread) @ matrices[0]
    matrices[0] = matrices[0] / spread[:, None]
    layers = (np.vstack(layer).astype("f4") for layer in zip(matrices, biases, strict=True))
    return DenseNetwork(scale, *layers)
