"""Problems for the penalties with less bias, and each loss's derivative in plain NumPy."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

LOSSES = ["squares", "logistic", "poisson", "multinomial", "cox", "huber"]


def response(rng, p, loss):
    m = len(p)
    return {
        "squares": p + rng.standard_normal(m),
        "huber": p + rng.standard_t(2, m),
        "logistic": 1.0 * (p + 1.5 * rng.logistic(size=m) > 0),
        "poisson": 1.0 * rng.poisson(np.exp(p / 3)),
        "multinomial": (np.outer(p, [0.5, -0.5, 0]) + rng.gumbel(size=(m, 3))).argmax(axis=1),
        "cox": np.column_stack([rng.exponential(np.exp(-p / 1.5)), rng.random(m) < 0.7]),
    }[loss]


def problem(rng, loss="squares", m=150, n=12):
    """The first three columns matter."""
    A = rng.standard_normal((m, n)) + 0.5 * rng.standard_normal((m, 1))
    return A, response(rng, A[:, :3] @ [2, -1.5, 1], loss)


def table(rng, m=200):
    """Of the categoricals, colour matters and shape does not."""
    A, y = problem(rng, m=m, n=6)
    frame = pd.DataFrame(A).add_prefix("x")
    frame["colour"] = rng.choice(["red", "green", "blue", "grey"], m)
    frame["shape"] = rng.choice(["round", "square", "flat"], m)
    return frame, y + 3 * (frame["colour"] == "red").to_numpy()


def derivatives(loss, y, p, w):
    """The slope of the loss in each predictor, and the curvature of the docs."""
    if loss in ("squares", "huber"):
        bound = 1.345 if loss == "huber" else np.inf
        return (np.clip(p - y, -bound, bound).T * w).T, w.sum()
    w = w / w.sum()
    if loss == "logistic":
        return w * (expit(p) - y), w @ y * (1 - w @ y)
    if loss == "poisson":
        return w * (np.exp(p) - y), w @ y
    if loss == "multinomial":
        marks = np.eye(3)[y]
        return w[:, None] * (softmax(p, axis=1) - marks), w @ marks * (1 - w @ marks)
    is_at_risk, events = y[:, 0] >= y[:, :1], w * y[:, 1]
    hazards = events / (is_at_risk @ (w * np.exp(p)))
    return w * np.exp(p) * (hazards @ is_at_risk) - events, events.sum()


def variances(A, w):
    return np.average((A - np.average(A, 0, w)) ** 2, 0, w)
