from icop_pymoo import Optimiser, baselines, compare, get_suite


@Optimiser
def mine(f, xl, xu, budget, rng):
    x = rng.uniform(xl, xu)
    best = f(x)
    step = 0.2
    while True:  # f ends the run when the budget is spent or the optimum is found
        candidate = x + step * (xu - xl) * rng.normal(size=len(x))
        candidate = candidate.clip(xl, xu)
        value = f(candidate)
        if value < best:
            x = candidate
            best = value
            step *= 1.5
        else:
            step *= 0.9


suite = get_suite("bbob", n_var=[2, 3, 5], instances=3)
algorithms = {"(1+1)-ES": mine, **baselines("lbfgsb", "bipop-cmaes", "lshade")}
results = compare(suite, algorithms, budget=lambda p: 100 * p.n_var, runs=2, out="out/paper.db")
results.to_paper("out/paper", restarts=True)
