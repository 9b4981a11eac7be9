"""SLEP's iterations in plain NumPy, with the bare line-search test that its rounding decides.

They share no loop with slep, and round differently. So they stand in for a user's own SLEP.
"""

import numpy as np
import scipy.io
from scipy.special import expit

import slep


def soft(v, tau):
    return np.sign(v) * np.maximum(np.abs(v) - tau, 0)


def on_ball(v, radius):
    sizes = np.sort(np.abs(v))[::-1]
    return soft(v, max(0, ((np.cumsum(sizes) - radius) / np.arange(1, v.size + 1)).max()))


class Problem:
    """A solver's name and arguments, as f, its gradient and the proximal step on u = (x, c, t)."""

    def __init__(self, name, A, y, z, opts, step_error=0):
        self.A, self.y, self.opts, self.step_error = A, y, opts, step_error
        self.logistic, self.is_ball = "Logistic" in name, name.endswith("C")
        self.kind = next((k for k in ("nn", "gl", "fused") if name.startswith(k)), "")
        self.lifted, self.q, self.n = opts.get("mFlag"), opts.get("q", 2), A.shape[1]
        share = np.mean(y > 0)
        r = A.T @ (np.where(y > 0, 1 - share, -share) / len(y) if self.logistic else y)
        largest = r.max() if self.kind == "nn" else np.abs(r).max()
        if self.kind == "gl":
            largest = self.norms(r, 1 / (1 - 1 / self.q)).max()
        self.lam = z if self.is_ball else z * largest
        self.fusion = opts.get("fusedPenalty", 0) * largest
        x = np.zeros(self.n) if opts.get("init") == 2 or self.logistic else r
        x = opts.get("x0", np.abs(x) if self.kind == "nn" else x)
        if not (opts.get("init") or self.logistic):
            x = x * self.start_factor(x)
        c = opts.get("c0", np.log(share / (1 - share))) if self.logistic else 0
        if (self.is_ball or self.kind == "nn") and "c0" not in opts:
            c = 0
        self.start = np.concatenate([x, [c], np.abs(x) if self.lifted else []])

    def norms(self, x, q):
        return np.array(
            [np.linalg.norm(g, q) for g in np.split(x, self.opts["ind"][1:-1].astype(int))]
        )

    def start_factor(self, d):
        norms, fit = self.norms(d, self.q) if self.kind == "gl" else np.abs(d), self.A @ d
        if norms.min() < 1e-10 if self.kind == "gl" else norms.sum() < 1e-6:
            return 1
        limit = self.lam / norms.sum() if self.is_ball else np.inf
        gain = fit @ self.y - (0 if self.is_ball else self.lam * norms.sum())
        return np.clip(gain / (fit @ fit), 0 if self.kind == "nn" else -limit, limit)

    def loss(self, Ax, c):
        """The value, and the slopes in the predictions."""
        if not self.logistic:
            return (Ax - self.y) @ (Ax - self.y) / 2, Ax - self.y
        margins = self.y * (Ax + c)
        return np.logaddexp(0, -margins).mean(), -self.y * expit(-margins) / len(Ax)

    def penalty(self, u):
        x = u[: self.n]
        if self.is_ball or self.lifted:
            return self.lam * u[self.n + 1 :].sum()
        norms = self.norms(x, self.q) if self.kind == "gl" else np.abs(x)
        return self.lam * norms.sum() + self.fusion * np.abs(np.diff(x)).sum()

    def prox(self, v, step):
        tau, n = self.lam * step, self.n
        v = np.maximum(v, 0) if self.kind == "nn" else v
        if self.kind == "gl":
            ind = self.opts["ind"]
            x = slep.eppVector(v, ind, len(ind) - 1, n, np.full(len(ind) - 1, tau), self.q)
        elif self.kind == "fused":
            x = slep.flsa(v, 0, tau, self.fusion * step, n, 0, 0, 0, 0).x
        else:
            x = on_ball(v, self.lam) if self.is_ball else soft(v, tau)
        return x * (1 + self.step_error * np.sin(1e6 * x))

    def candidate(self, s, slopes, L):
        n, u = self.n, s.copy()
        v = s[:n] - self.A.T @ slopes / L
        u[n] -= slopes.sum() / L if self.logistic else 0
        if not self.lifted:
            u[:n] = self.prox(v, 1 / L)
            return u
        t = s[n + 1 :] - self.lam / L
        u[n + 1 :] = np.where(np.abs(v) <= t, t, np.maximum((np.abs(v) + t) / 2, 0))
        u[:n] = np.sign(v) * np.minimum(np.abs(v), u[n + 1 :])
        return u

    def is_over(self, F):
        rule, tol = self.opts.get("tFlag", 0), self.opts.get("tol", 1e-3)
        is_flat = len(F) > 1 and rule < 2 and abs(F[-1] - F[-2]) <= tol * (F[-2] if rule else 1)
        return is_flat or len(F) >= self.opts.get("maxIter", 10000)


def accelerated(p, is_forged=lambda iteration: False):
    """Where `is_forged`, the first trial that passes its test fails all the same."""
    n, adaptive = p.n, p.opts.get("lFlag")
    u = before = p.start
    Au = Ab = p.A @ u[:n]
    L, alpha, last_alpha, gamma, F, Ls = 1 / len(p.y) if p.logistic else 1.0, 1, 0, 1, [], []
    while True:
        must_fail = is_forged(len(F) + 1)
        while True:
            beta = (last_alpha - 1) / alpha
            if adaptive:
                alpha = (
                    (np.sqrt(gamma**2 + 4 * L * gamma) - gamma) / (2 * L) if F else 1.25**0.5 - 0.5
                )
                beta = gamma * (1 - last_alpha) / (last_alpha * (gamma + L * alpha)) if F else 0
            s, As = u + beta * (u - before), Au + beta * (Au - Ab)
            at_s, slopes = p.loss(As, s[n])
            new = p.candidate(s, slopes, L)
            An, move = p.A @ new[:n], new - s
            value = p.loss(An, new[n])[0]
            R, Q = move @ move, (An - As) @ (An - As)
            if p.logistic:
                R, Q = R / 2, value - at_s - (p.A.T @ slopes) @ move[:n] - slopes.sum() * move[n]
            if R <= 1e-20 or (Q <= L * R and not must_fail):
                break
            L, must_fail = max(2 * L, Q / R), must_fail and Q > L * R
        before, Ab, u, Au = u, Au, new, An
        F.append(value + p.penalty(u))
        Ls.append(L)
        if R <= 1e-20 or p.is_over(F):
            return {"x": u[:n], "c": u[n], "funVal": np.array(F), "ValueL": np.array(Ls)}
        if adaptive:
            gamma, last_alpha = L * alpha**2, alpha
            L *= 0.8 if 0 <= 5 * Q <= L * R else 1
        else:
            last_alpha, alpha = alpha, (1 + np.sqrt(1 + 4 * alpha**2)) / 2


def dual_averaging(p):
    def gradient(x):
        return p.A.T @ (p.A @ x) - p.A.T @ p.y

    x = v = q = p.start[: p.n]
    L, S, F, Ls = 1.0, 0, [], []
    while True:
        while True:
            a = (1 + np.sqrt(1 + 2 * L * S)) / L
            s = (S * x + a * v) / (S + a)
            new = p.prox(s - gradient(s) / L, 1 / L)
            change = gradient(s) - gradient(new)
            if L * (s - new) @ change >= change @ change:
                break
            L *= 2
        x, S, q = new, S + a, q - a * gradient(new)
        v = p.prox(q, S)
        F.append(p.loss(p.A @ x, 0)[0] + p.penalty(x))
        Ls.append(L)
        L /= 1.1
        if p.is_over(F):
            return {"x": x, "funVal": np.array(F), "ValueL": np.array(Ls)}


def trace_descent(A, Y, lam, opt):
    def f(W):
        return ((A @ W - Y) ** 2).sum() / 2

    W = before = np.zeros((A.shape[1], Y.shape[1]))
    L, alpha, last_alpha, F = opt.get("L0", 100), 1, 0, []
    while True:
        S = W + (last_alpha - 1) / alpha * (W - before)
        G = A.T @ (A @ S - Y)
        while True:
            P, sigma, Qt = np.linalg.svd(S - G / L, full_matrices=False)
            new = P * soft(sigma, lam / L) @ Qt
            if f(new) <= f(S) + (G * (new - S)).sum() + L / 2 * ((new - S) ** 2).sum():
                break
            L *= 1.1
        before, W = W, new
        F.append(f(W) + lam * soft(sigma, lam / L).sum())
        if len(F) > 100 or (len(F) > 1 and abs(F[-1] - F[-2]) <= 1e-5 * F[-2]):
            return [W, np.array(F), len(F)]
        last_alpha, alpha = alpha, (1 + np.sqrt(1 + 4 * alpha**2)) / 2


def case_of(name, arguments, out, **fields):
    """As slep_record stores a call."""
    cell = {"args": cells(arguments), "out": cells(out), "tol": np.empty((0, 0))}
    return {"name": name, "fn": name, "kind": "match"} | cell | fields


def cells(values):
    row = np.empty((1, len(values)), object)
    for i, value in enumerate(values):
        row[0, i] = value
    return row


def save(path, cases, **data):
    scipy.io.savemat(path, {"cases": cells(cases), "data": data})
    return path


def recorded(name, A, y, z, opts, step_error=0, **forgery):
    """The call of a solver, of a path or of accel_grad_mlr, with its outputs."""
    if name == "accel_grad_mlr":
        return case_of(name, [A, y, z, opts], trace_descent(A, y, z, opts))
    if name.startswith("pathSolution"):
        return _path(name, A, y, z, opts)
    p = Problem(name, A, y, z, opts, step_error)
    is_fused = name == "fusedLeastR"
    out = dual_averaging(p) if is_fused and opts.get("lFlag") else accelerated(p, **forgery)
    if is_fused and not opts.get("lFlag"):
        out["ValueL"] = np.full(out["ValueL"].size, 3.0)  # SLEP has counts of inner steps there
    absent = {"c": not p.logistic, "ValueL": p.kind == "nn"}
    return case_of(name, [A, y, z, opts], [v for k, v in out.items() if not absent.get(k)])


def _path(name, A, y, z, opts):
    solver, logistic, inner, warm = opts["fName"], "Logistic" in name, {}, {}
    for i in np.argsort(z if solver.endswith("C") else -z):
        inner[i] = recorded(solver, A, y, z[i], opts | warm)
        x, c = inner[i]["out"][0, :2]
        warm = {"x0": x, "c0": c, "init": 1} if logistic else {"x0": x, "init": 0}
    out = [
        np.transpose([inner[i]["out"][0, k] for i in sorted(inner)]) for k in range(1 + logistic)
    ]
    return case_of(name, [A, y, z, opts], out, inner=cells(list(inner.values())))


FORMS = {
    "LeastR": {},
    "LeastR lifted": {"mFlag": 1},
    "LeastR adaptive": {"mFlag": 1, "lFlag": 1},
    "nnLeastR": {},
    "LeastC": {},
    "LeastC adaptive": {"lFlag": 1},
    "nnLeastC": {},
    "glLeastR": {},
    "glLeastR inexact": {"q": 3},
    "fusedLeastR": {"fusedPenalty": 0.05},
    "fusedLeastR adaptive": {"fusedPenalty": 0.05, "lFlag": 1},
    "LogisticR": {},
    "LogisticR adaptive": {"mFlag": 1, "lFlag": 1},
    "LogisticC": {},
    "nnLogisticR": {},
    "glLogisticR": {},
    "pathSolutionLeast": {"fName": "LeastR"},
    "pathSolutionLeast nonnegative": {"fName": "nnLeastR"},
    "pathSolutionLeast constrained": {"fName": "LeastC"},
    "pathSolutionLogistic": {"fName": "LogisticR"},
    "accel_grad_mlr": {},
}


def drawn(form, seed, columns="unit", **more):
    """The recording of a random problem. Its columns are unit, orthonormal, normal or raw."""
    rng, name = np.random.default_rng(seed), form.split()[0]
    n = 3 * int(rng.integers(4, 16))
    m = int(rng.integers(20, 60)) + (n if columns == "orthonormal" else 0)
    A = rng.standard_normal((m, n))
    if columns == "raw":
        A = (A + rng.uniform(0, 3, n)) * 10 ** rng.uniform(-1, 2, n)
    elif columns != "normal":
        A = np.linalg.qr(A)[0] if columns == "orthonormal" else A / np.linalg.norm(A, axis=0)
    y = A[:, :4] @ rng.uniform(0.5, 2, 4)
    y += 0.3 * y.std() * rng.standard_normal(m)
    y = np.where(y > np.quantile(y, 0.4), 1.0, -1.0) if "Logistic" in name else y
    z = rng.uniform(0.05, 0.8, 6 if name.startswith("path") else None)
    if name == "accel_grad_mlr":
        return recorded(name, A, np.c_[y, rng.standard_normal((m, 2))], z, {"L0": 1.0})
    opts = {"rFlag": 1} | FORMS[form] | more
    opts |= {"ind": np.arange(0.0, n + 1, 3)} if name.startswith("gl") else {}
    return recorded(name, A, y, z, opts, 1e-8 if "inexact" in form else 0)
