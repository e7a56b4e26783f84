import pytest
from helpers import ROOT
from warm_workers import warm_workers

from icop_pymoo import ICOP, Optimiser, Restarted, compare, get_suite, load_lineup
from icop_pymoo.studies.identity.fingerprints.changes import describe


@pytest.mark.parametrize(
    ("file", "suite"),
    [("continuous", "pymoo"), ("pymoo", "pymoo"), ("binary", "jump"), ("own", "pymoo")],
)
@warm_workers()
def test_the_shipped_lineups_run(file, suite):
    problems = dict([next(iter(get_suite(suite, n_var=12).items()))])
    lineup = load_lineup(ROOT / "algorithms" / f"{file}.toml")
    results = compare(problems, lineup, budget=150, runs=1, n_jobs=2 if file == "own" else 1)
    assert set(results.runs.status) <= {"hit", "budget"}


@pytest.fixture
def typed(tmp_path):
    def load(text):
        (tmp_path / "l.toml").write_bytes(text.encode())
        return load_lineup(tmp_path / "l.toml")

    return load


def test_a_lineup_as_people_type_it_equals_a_clean_one(typed):
    clean = typed('[algorithms.A]\ntype = "de"\npop_size = 20\nF = 0.7\njitter = true')
    messy = typed(
        '\ufeff[Algorithms.A]\r\n\r\nTYPE = "DE"\r\nPop_Size = 20.0\r\nf = "0.7"\r\njitter = "True"'
    )
    assert describe(clean["A"]).fingerprint == describe(messy["A"]).fingerprint
    assert clean["A"].mating.F.value == 0.7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[algorithms.de]\npopsize = 5", "'popsize'.*did you mean 'pop_size'"),
        ("[algorithms.de]\ndither = 5", "unknown key 'dither'"),
        ("[algorithms.pso]\ntermination = 5", "unknown key 'termination'"),
        ("[algorithms.de]\npop_size = 5.5", "pop_size must be a whole"),
        ("[algorithms.de]\nF = 'big'", "F must be a number"),
        ("[algorithms.de]\nvariant = 'DE/rnd/1/bin'", "did you mean 'DE/rand/1/bin'"),
        ("[algorithms.de]\nCR = 9", "CR must be between 0 and 1"),
        ("[algorithms.de]\nF = 1\nf = 2", "F twice"),
        ("[algorithms.x]\ntype = 'dee'", "de, pso, cmaes"),
        ("[algorithms.x]\ntype = 'none.py:X'", "no Python file"),
        ("[algorithm.de]", "did you mean 'algorithms'"),
        ("[algorithms.lbfgsb]\nftol = 1", "unknown key 'ftol'"),
        ("[algorithms.de]\nrestarted = 3", "restarted must be true or false"),
        ("version = 2", "upgrade"),
        ("[algorithms", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(typed, text, message):
    with pytest.raises(ValueError, match=message):
        typed(text)


OWN = """
from icop_pymoo import Optimiser

def bare(f, xl, xu, budget, rng, share=1.0):
    f(xl + share * (xu - xl))

wrapped = Optimiser(bare, share=0.5)
"""


def test_a_lineup_names_functions_with_their_settings_and_restarts(typed, tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    lineup = typed(
        "[algorithms.a]\ntype = 'own.py:wrapped'\n"
        "[algorithms.b]\ntype = 'own.py:bare'\nShare = '0.25'\nRestart_Every = '3'"
    )
    assert [type(each) for each in lineup.values()] == [Optimiser, Restarted]
    results = compare({"p": ICOP.random(2, 3, seed=1)}, lineup, budget=7, runs=1, n_jobs=1)
    assert results.runs.n_eval.tolist() == [1, 7]
    assert [results.best_x("p", name, 0)[0] for name in "ab"] == [0.5, 0.25]
    with pytest.raises(ValueError, match="did you mean 'share'"):
        typed("[algorithms.a]\ntype = 'own.py:wrapped'\nshar = 1")
