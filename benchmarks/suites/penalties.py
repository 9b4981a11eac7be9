"""Paths under LatentGroup, sums and the structures of images, each against a simpler penalty."""

from functools import partial
from timeit import timeit

import numpy as np
import scipy.ndimage

import slep
from benchmarks.data import correlated_design, with_noise
from benchmarks.harness import Comparison, least_time, peak_memory
from slep.penalties import L1, Fused, GraphFused, Group, LatentGroup, block_tree, grid_graph


def certified(*arguments, **options):
    fits = slep.path(*arguments, **options)
    assert fits.converged.all()
    return fits


def gene_sets(settings, m, n, count):
    """Sets of 15 to 120 genes, in which a few genes are common. Five sets make the signal."""
    rng, (m, n) = settings.rng(), settings.shape(m, n)
    A, odds = correlated_design(rng, m, n, settings.correlation), rng.pareto(2, n) + 0.3
    sizes = np.exp(rng.uniform(np.log(15), np.log(120), count)).astype(int)
    sets = [np.sort(rng.choice(n, size, replace=False, p=odds / odds.sum())) for size in sizes]
    used = np.unique(np.concatenate(sets[:5]))
    return A, with_noise(rng, A[:, used] @ rng.standard_normal(len(used))), sets


def latent(settings, shape, loss, n_lambdas, unit="s"):
    A, y, sets = gene_sets(settings, *shape)
    y, options = y > 0 if loss == "logistic" else y, {"loss": loss, "n_lambdas": n_lambdas}
    labels = np.arange(len(sets)).repeat([len(own) for own in sets])

    def repeated():
        return certified(A[:, np.concatenate(sets)], y, Group(labels), **options)

    def ours():
        return certified(A, y, LatentGroup(sets), **options)

    np.testing.assert_allclose(ours().objective, repeated().objective, rtol=2e-6)
    cost = partial(least_time, repeats=settings.repeats) if unit == "s" else peak_memory
    return Comparison("Group on repeated columns", cost(repeated), cost(ours), 1, unit=unit)


def progression(settings, **options):
    rng = settings.rng()
    A = correlated_design(rng, *settings.shape(500, 2000), settings.correlation)
    Y = with_noise(rng, A[:, :20] @ rng.standard_normal((20, 6)).cumsum(axis=1))
    fused = Fused(1, along="tasks")
    calls = (partial(certified, A, Y, penalty, **options) for penalty in (fused, fused + Group()))
    return Comparison("Fused alone", *(least_time(call, settings.repeats) for call in calls))


def brain(settings):
    """Smooth noise in a ball of 30,776 voxels. Three small balls make the signal."""
    rng, shape = settings.rng(), (40, 46, 36)
    places = np.stack(np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij"), axis=-1)
    mask, noise = (places**2).sum(axis=-1) < 0.97, rng.standard_normal((200, *shape))
    A = scipy.ndimage.gaussian_filter(noise, (0, 1, 1, 1))[:, mask]
    distances = ((places[mask][:, None] - rng.uniform(-0.45, 0.45, (3, 3))) ** 2).sum(axis=-1)
    return A, with_noise(rng, A @ ((distances < 0.04) @ [1.0, -1, 1])), mask


def image(settings, make, function):
    """Each is timed once, as a graph takes many seconds."""
    A, y, mask = brain(settings)
    calls = (partial(function, A, y, penalty) for penalty in (L1(), make(mask)))
    return Comparison("L1", *(timeit(call, number=1) for call in calls))


def graph(mask):
    return GraphFused(features=grid_graph(mask))


def workloads(settings):
    for shape in (250, 4000, 350), (300, 20_000, 3000):
        name = "latent, {} x {}, {} sets".format(*shape)
        for loss, count in ("squares", 100), ("logistic", 100), ("logistic", 30):
            yield f"{name}, {loss}, {count} lambdas", partial(latent, settings, shape, loss, count)
        yield f"{name}, memory", partial(latent, settings, shape, "logistic", 30, "B")
    yield "sum, 500 x 2000 x 6", partial(progression, settings)
    yield "sum, 500 x 2000 x 6, covariates", partial(progression, settings, unpenalized=[0, 1])
    validated = partial(slep.cross_validate, cv=5, random_state=0)
    for make in block_tree, graph:
        yield f"voxels, {make.__name__}, path", partial(image, settings, make, certified)
        yield f"voxels, {make.__name__}, 5 folds", partial(image, settings, make, validated)
