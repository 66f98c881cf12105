"""The solver tests that ship with Pyomo, run against the plug-in."""

import inspect
import json
import pickle
import unittest

import pyomo.environ as pyo
import pytest
from pyomo.core.kernel.block import IBlock
from pyomo.solvers.tests.models import LP_unique_duals  # noqa: F401  (registers the model)
from pyomo.solvers.tests.models.base import all_models

import resolvent as rv
from resolvent.plugin import Resolvent

pytest.importorskip("parameterized")  # which Pyomo's tests import
from pyomo.contrib.solver.tests.solvers import test_solvers as shipped

# Pyomo makes a copy of each test for each solver that it applies to. Its HiGHS interface has our
# scope, but for quadratic objectives.
LIKE_US = "_highs"
QUADRATIC = {"test_mutable_quadratic_objective_qp"}
SETS_AN_OPTION_OF_HIGHS = {"test_node_limit"}
HAS_A_MATRIX_CONSTRAINT = "LP_compiled"  # which Pyomo's HiGHS interface cannot read


def shipped_tests():
    suites = shipped.TestDualSignConvention, shipped.TestSolvers, shipped.TestLegacySolverInterface
    for suite in suites:
        for copy in (copy for name, copy in vars(suite).items() if name.endswith(LIKE_US)):
            test = inspect.getclosurevars(copy).nonlocals["func"]  # before it was given a solver
            if test.__name__ not in QUADRATIC:
                yield pytest.param(suite, test, id=f"{suite.__name__}.{test.__name__}")


def legacy_models():
    for name, kind in all_models().items():
        is_milp = kind.capabilities <= {"linear", "integer"}
        if is_milp and not name.endswith("_kernel") and name != HAS_A_MATRIX_CONSTRAINT:
            yield pytest.param(kind, id=name)


def test_pyomos_tests_are_found():
    assert len(list(shipped_tests())) >= 40
    assert len(list(legacy_models())) >= 20


@pytest.mark.parametrize(("suite", "test"), list(shipped_tests()))
def test_the_new_interface(suite, test, solver, monkeypatch):
    if test.__name__ in SETS_AN_OPTION_OF_HIGHS and solver != "highs":
        pytest.skip("it sets an option of HiGHS")

    class OnOneSolver(Resolvent):
        CONFIG = Resolvent.CONFIG()
        CONFIG.get("solver").set_default_value(solver)

    monkeypatch.setattr(shipped, "dual_solvers", [("resolvent", OnOneSolver)])
    legacy = pyo.SolverFactory("resolvent", solver=solver)
    monkeypatch.setattr(pyo, "SolverFactory", lambda name: legacy)
    assert OnOneSolver().config.solver == solver
    takes_presolve = "use_presolve" in inspect.signature(test).parameters
    test(suite(), "resolvent", OnOneSolver, *([None] if takes_presolve else []))


def solved(kind, name, suffixes):
    case = kind()
    case.generate_model(suffixes)
    case.warmstart_model()
    _, results = case.solve(name, None, {}, {}, symbolic_labels=True, load_solutions=False)
    return case, results


@pytest.mark.parametrize("kind", list(legacy_models()))
def test_the_legacy_models(kind, solver, tmp_path):
    """Pyomo ships these models without their answers, so its HiGHS interface gives those."""
    suffixes = [] if "integer" in kind.capabilities else ["dual", "rc"]
    answer = tmp_path / "answer.json"
    has_answer = not kind().solve_should_fail
    if has_answer:  # first, since any solve leaves the variables of other models stale
        peer, results = solved(kind, "highs", suffixes)
        peer.model.solutions.load_from(results)
        peer.save_current_solution(answer, suffixes=peer.test_suffixes)
        zero_if_absent = {"suffix defaults": {"dual": [0], "rc": [0]}}
        answer.write_text(json.dumps(json.loads(answer.read_text()) | zero_if_absent))
    case, results = solved(kind, f"resolvent:{solver}", suffixes)
    case.post_solve_test_validation(unittest.TestCase(), results)
    if has_answer:
        case.model.solutions.load_from(results)
        case.results_file = answer
        agrees, difference = case.validate_current_solution(
            suffixes=case.test_suffixes, exclude_suffixes={}
        )
        assert agrees, difference
    if case.test_pickling:
        assert pickle.loads(pickle.dumps(results)).solver.status == results.solver.status


def test_a_matrix_constraint_gives_what_its_rows_give(solver, monkeypatch):
    kind = all_models(HAS_A_MATRIX_CONSTRAINT)
    _, results = solved(kind, f"resolvent:{solver}", [])
    compiler = f"{kind.__module__}.compile_block_linear_constraints"
    monkeypatch.setattr(compiler, lambda *_, **__: None)
    _, expected = solved(kind, "highs", [])
    assert results.problem.upper_bound == pytest.approx(expected.problem.upper_bound)


def test_a_kernel_model_is_refused_by_name():
    case = all_models("LP_simple_kernel")()
    case.generate_model()
    assert isinstance(case.model, IBlock)
    with pytest.raises(rv.InputError, match=r"not a pyomo\.core\.kernel"):
        rv.solve(case.model)
