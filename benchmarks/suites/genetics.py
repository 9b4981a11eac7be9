"""The structured models against their published solvers, in CPU seconds of one thread.

STM: our path is certified to 1e-6. FISTA starts each lambda from the exact solution at the one
before, and stops on coming within 1e-6 of the optimum, which it is told for free. It is run at
SAMPLED of the 100 lambdas, evenly spread, and the mean is multiplied up.

Graphs and trees: one fit from 0, ours certified to 1e-4. Smoothing stops on coming within 1e-4 of
the optimum, and gets the best of a ladder of mu. Its set-up, and FISTA's, is not counted.
"""

import time
from functools import partial
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

import slep
from benchmarks.genetics import recipes
from benchmarks.genetics.baselines import Fista, Smoothing
from benchmarks.harness import Comparison, least_time, peak_memory
from slep import genetics

SAMPLED = 4


def seconds(call):
    start = time.process_time()
    result = call()
    return time.process_time() - start, result


def time_to_reach(iterates, objective, goal, limit=np.inf):
    """The seconds and iterations until the last look at the objective that found it above goal."""
    spent, short_of_it = 0, None
    for steps in count(1):
        step, B = seconds(lambda: next(iterates))
        spent += step
        if short_of_it is None or steps > 1.05 * short_of_it[1] or spent > limit:
            if objective(B) <= goal:
                return short_of_it or (spent, steps)
            short_of_it = spent, steps
        if spent > limit:
            return np.inf, steps


def against_fista(solve, make_fista, target, scales=1):
    """`solve(tol)` gives our path. FISTA's coefficients are ours times `scales`."""
    ours, fits = seconds(partial(solve, 1e-6))
    memory, best = peak_memory(partial(solve, 1e-6)), solve(1e-9)
    assert fits.converged.all()
    assert (fits.objective <= best.objective * (1 + 1e-6)).all()
    fista, runs = make_fista(), []
    for i in ((np.arange(SAMPLED) + 0.5) * len(best) / SAMPLED).astype(int):
        objective = partial(fista.objective, lam=best.lambdas[i])
        assert np.isclose(objective(best[i].coef * scales), best.objective[i], rtol=1e-9, atol=0)
        iterates = fista.iterates(best[i - 1].coef * scales, best.lambdas[i])
        runs.append(time_to_reach(iterates, objective, best.objective[i] * (1 + 1e-6)))
    times, steps = np.transpose(runs)
    note = (
        f"{len(fits[-1].support)} features; we allocate {memory / 1e6:.0f} MB; FISTA took "
        f"{', '.join(f'{n:.0f}' for n in steps)} steps"
    )
    return Comparison("FISTA", times.mean() * (len(best) - 1), ours, target, note)


def stm_tasks(settings):
    n, p = settings.shape(600, 200)
    (X, y, _), penalty = recipes.stm(settings.rng(), n, 100 * p), recipes.layered_tree(100 * p)

    def solve(tol):
        return slep.path(X, y, penalty, intercept=False, tol=tol, min_ratio=0.05)

    return against_fista(solve, partial(Fista, X, y, penalty), 50)


def stm_genotypes(settings):
    G, Y, _ = recipes.linked_study(settings.rng(), *settings.shape(1319, 155_357))
    penalty = genetics.ld_tree(G)
    means, scales = genetics.columns.means_and_scales(G, standardize=True)

    def solve(tol):
        return slep.path(G, Y, penalty, tol=tol, min_ratio=0.5, standardize=True)

    def make_fista():
        return Fista(G.rescaled(means, scales).toarray(), Y - Y.mean(axis=0), penalty)

    return against_fista(solve, make_fista, 200, 1 / scales[:, None])


def against_smoothing(settings, builder, n, p, responses):
    X, Y, _ = recipes.grouped_responses(settings.rng(), *settings.shape(n, p), responses)
    penalty, lam = builder(X, Y), 0.05 * np.abs(X.T @ Y).max()
    solve = partial(slep.fit, X, Y, penalty, lam, intercept=False)
    goal = solve(tol=1e-9).objective * (1 + 1e-4)
    objective = partial(Fista(X, Y, penalty).objective, lam=lam)
    assert objective(solve(tol=1e-4).coef) <= goal
    ours = least_time(partial(solve, tol=1e-4), settings.repeats)
    smoothing, runs = Smoothing(X, Y, penalty, lam), {}
    for mu in 10 ** np.arange(1, -4.1, -0.5):
        # A large mu never gets there, and one below the first that does only takes longer.
        limit = min((run[0] for run in runs.values()), default=np.inf)
        steps = 20 * np.sqrt(1 + smoothing.norm / mu / smoothing.top)
        iterates = smoothing.iterates(mu)
        limit = min(limit, 10 * steps * seconds(partial(next, smoothing.iterates(mu)))[0])
        runs[mu] = time_to_reach(iterates, objective, goal, limit)
        if runs[mu][0] > min(runs.values())[0]:
            break
    mu = min(runs, key=runs.get)
    assert runs[mu][0] < np.inf, "smoothing did not get there"
    return Comparison("smoothing", runs[mu][0], ours, 20, f"mu = {mu:.1g}, {runs[mu][1]} steps")


def on_one_thread(measure, *arguments):
    with threadpool_limits(1):
        return measure(*arguments)


def workloads(settings):
    yield "STM, 8 tasks of 600 x 20,000", partial(on_one_thread, stm_tasks, settings)
    yield "STM, genotypes 1,319 x 155,357", partial(on_one_thread, stm_genotypes, settings)
    for name, builder in ("graph", genetics.GraphGuided()), ("tree", genetics.TreeGuided()):
        for shape in (500, 100, 20), (500, 100, 200), (1000, 1000, 50), (5000, 100, 50):
            yield (
                "{}, {} x {}, {} responses".format(name, *shape),
                partial(on_one_thread, against_smoothing, settings, builder, *shape),
            )
