"""The algorithms that line-ups and the command know by name."""

from ..algorithms.multi_objective import MULTI_OBJECTIVE

_PYMOO = "pymoo.algorithms.soo.nonconvex"

SHORT_NAMES = {
    "de": f"{_PYMOO}.de.DE",
    "pso": f"{_PYMOO}.pso.PSO",
    "cmaes": f"{_PYMOO}.cmaes.CMAES",
    "ga": f"{_PYMOO}.ga.GA",
    "es": f"{_PYMOO}.es.ES",
    "sres": f"{_PYMOO}.sres.SRES",
    "isres": f"{_PYMOO}.isres.ISRES",
    "g3pcx": f"{_PYMOO}.g3pcx.G3PCX",
    "nelder-mead": f"{_PYMOO}.nelder.NelderMead",
    "pattern": f"{_PYMOO}.pattern.PatternSearch",
    "direct": f"{_PYMOO}.direct.DIRECT",
    "random": f"{_PYMOO}.random_search.RandomSearch",
    "bga": f"{_PYMOO}.ga.BGA",
    "cga": "icop_pymoo.CompactGA",
    "smart-cga": "icop_pymoo.SmartRestartCGA",
    "umda": "icop_pymoo.UMDA",
    "one-plus-one": "icop_pymoo.OnePlusOneEA",
    "permutation-ga": "icop_pymoo.PermutationGA",
    "permutation-random": "icop_pymoo.PermutationRandomSearch",
    **MULTI_OBJECTIVE,
}
