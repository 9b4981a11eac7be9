"""The structured models against their published solvers, in CPU seconds of one thread.

STM. We run at the default tolerance, which proves each objective to be within 1e-6 of the optimum.
FISTA is told when it is that near, and starts each lambda from our solution at the one before. It
runs at SAMPLED of the 100 lambdas, evenly spread, and the mean is multiplied up.

Graphs and trees. One fit from 0, to within 1e-4 of the optimum: we certify that, and smoothing is
told when to stop. Its mu is the one that its authors derive for this accuracy. The note gives the
ratio if it gets, in hindsight, the best mu of a ladder.

A baseline's tests of convergence are not counted, nor is FISTA's set-up.
"""

import time
from functools import partial
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

import slep
from benchmarks.genetics import recipes
from benchmarks.genetics.baselines import Fista, Smoothing
from benchmarks.harness import Comparison
from slep import genetics

SAMPLED = 5


def seconds(call):
    start = time.process_time()
    result = call()
    return time.process_time() - start, result


def race(iterates, is_near, most=np.inf):
    """The seconds and steps at the last look that found the iterate not near enough.

    The looks are a tenth apart. After `most` steps, the seconds are infinite.
    """
    spent, unmet = 0, None
    for steps in count(1):
        taken, B = seconds(partial(next, iterates))
        spent += taken
        if unmet is None or steps > 1.1 * unmet[1]:
            if is_near(B):
                return unmet or (spent, steps)
            unmet = spent, steps
        if steps >= most:
            return np.inf, steps


def against_fista(solve, make_fista, scales=1):
    """`solve()` gives our path. FISTA's coefficients are ours times `scales`."""
    ours, fits = seconds(solve)
    assert fits.converged.all()
    fista = make_fista()

    def run(i):
        lam, goal = fits.lambdas[i], fits.objective[i] * (1 + 1e-6)
        assert fista.relative_gap(fits[i].coef * scales, lam) <= 1.01e-6
        iterates = fista.iterates(fits[i - 1].coef * scales, lam)
        return race(iterates, lambda B: fista.objective(B, lam) <= goal)

    times, steps = np.transpose([run(int((i + 0.5) * len(fits) / SAMPLED)) for i in range(SAMPLED)])
    note = f"{len(fits[-1].support)} features; FISTA's steps {steps.astype(int)}"
    return Comparison("FISTA", times.mean() * (len(fits) - 1), ours, 5, note)


def stm_tasks(settings):
    n, p = settings.shape(600, 200)
    (X, y, _), penalty = recipes.stm(settings.rng(), n, 100 * p), recipes.layered_tree(100 * p)
    solve = partial(slep.path, X, y, penalty, intercept=False, min_ratio=0.05)
    return against_fista(solve, partial(Fista, X, y, penalty))


def stm_genotypes(settings):
    G, Y, _ = recipes.linked_study(settings.rng(), *settings.shape(1319, 155_357))
    penalty = genetics.ld_tree(G)
    means, scales = genetics.columns.means_and_scales(G, standardize=True)
    solve = partial(slep.path, G, Y, penalty, min_ratio=0.5, standardize=True)

    def make_fista():
        return Fista(G.rescaled(means, scales).toarray(), Y - Y.mean(axis=0), penalty)

    return against_fista(solve, make_fista, 1 / scales[:, None])


def against_smoothing(settings, builder, n, p, responses):
    X, Y, _ = recipes.grouped_responses(settings.rng(), *settings.shape(n, p), responses)
    penalty, lam = builder(X, Y), 0.05 * np.abs(X.T @ Y).max()
    solve = partial(slep.fit, X, Y, penalty, lam, intercept=False)
    least, objective = solve(tol=1e-9).objective, Fista(X, Y, penalty).objective
    set_up, smoothing = seconds(partial(Smoothing, X, Y, penalty, lam))

    def is_near(B):
        return objective(B, lam) <= least * (1 + 1e-4)

    assert is_near(solve(tol=1e-4).coef)
    ours = min(seconds(partial(solve, tol=1e-4))[0] for _ in range(settings.repeats))
    mu = 1e-4 * least / (2 * smoothing.radius)
    theirs, steps = race(smoothing.iterates(mu), is_near)
    tuned = theirs, steps
    for factor in 10 ** np.arange(1, 4.1, 0.5):
        taken, needed = race(smoothing.iterates(factor * mu), is_near, most=tuned[1])
        if taken == np.inf:
            break
        tuned = taken, needed
    note = (
        f"mu = {mu:.1g}, {steps} steps. Tuned, {tuned[1]} steps: {(set_up + tuned[0]) / ours:.3g}"
    )
    return Comparison("smoothing", set_up + theirs, ours, 20, note)


def on_one_thread(measure, *arguments):
    with threadpool_limits(1):
        return measure(*arguments)


def workloads(settings):
    yield "STM, 8 tasks of 600 x 20,000", partial(on_one_thread, stm_tasks, settings)
    yield "STM, genotypes 1,319 x 155,357", partial(on_one_thread, stm_genotypes, settings)
    for name, builder in ("graph", genetics.GraphGuided()), ("tree", genetics.TreeGuided()):
        for shape in (500, 100, 20), (500, 100, 200), (1000, 600, 50), (5000, 100, 50):
            yield (
                "{}, {} x {}, {} responses".format(name, *shape),
                partial(on_one_thread, against_smoothing, settings, builder, *shape),
            )
