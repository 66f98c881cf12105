"""What MPS and LP files mean, in every dialect."""

import contextlib
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resolvent as rv
from faults import damaged
from resolvent.io.formats import mps_section
from support import ROOT

# One small model of ours, as each program wrote it; see the README beside them.
WRITTEN = ROOT / "tests" / "models"
OPTIMA = {
    **{
        f"{by}.{kind}": 22.5
        for by in ("gurobi", "highs", "pyomo", "scip")
        for kind in ("lp", "mps")
    },
    "pyomo_markers.mps": 22.5,
    "cplex.lp": -22.5,
    "cplex.mps": -22.5,
    "glpk.lp": -22.5,
    "glpk.mps": -12.5,
    "glpk_fixed.mps": -12.5,
    "pulp.lp": 12.5,
    "pulp.mps": 12.5,
}
INTEGER = " M 'MARKER' 'INTORG'\n x cost 1 need 1\n M 'MARKER' 'INTEND'\n"


@pytest.fixture
def mps(tmp_path):
    def read(head="", rows="", columns=" x cost 1 need 1\n", rhs=" b need 2\n", bounds="", tail=""):
        text = f"NAME t\n{head}ROWS\n{rows} N cost\n G need\nCOLUMNS\n{columns}RHS\n{rhs}"
        (tmp_path / "a.mps").write_text(f"{text}BOUNDS\n{bounds}{tail}ENDATA\n", "utf-8")
        return rv.as_problem(tmp_path / "a.mps")

    return read


@pytest.fixture
def lp(tmp_path):
    def read(objective="3 a + 2 b", rows=" c: a + b <= 3\n", tail=""):
        text = f"Maximize\n obj: {objective}\nSubject To\n{rows}{tail}End\n"
        (tmp_path / "a.lp").write_text(text, "utf-8")
        return rv.as_problem(tmp_path / "a.lp")

    return read


def sides(problem):
    return dict(
        zip(problem.row_names, zip(problem.row_lower, problem.row_upper, strict=True), strict=True)
    )


@pytest.mark.parametrize("name", OPTIMA)
def test_a_file_as_its_program_wrote_it_has_the_right_optimum(name):
    assert rv.solve(WRITTEN / name, gap=0).objective == pytest.approx(OPTIMA[name])


@pytest.mark.parametrize("size", [1, 70])
@pytest.mark.parametrize("name", ["gurobi.mps", "pulp.mps", "scip.mps"])
def test_a_long_section_may_be_cut_between_any_lines(monkeypatch, name, size):
    whole = rv.as_problem(WRITTEN / name)
    monkeypatch.setattr(mps_section, "PIECE", size)
    cut = rv.as_problem(WRITTEN / name)
    assert (cut.fingerprint, cut.names) == (whole.fingerprint, whole.names)


def test_gurobis_names_are_kept_whatever_they_hold():
    problem = rv.as_problem(WRITTEN / "gurobi_names.lp")
    assert problem.names == ("z[a-b,-1]_x[2]", "Constant", "a-b", "end", "y[Orléans]")
    assert (problem.row_names, problem.integer.tolist()) == (("r[a+b]",), [0, 0, 0, 1, 0])


@pytest.mark.parametrize(
    "name", ["cplex_sos.lp", "cplex_sos.mps", "gurobi_sos.lp", "gurobi_sos.mps"]
)
def test_sos_and_indicator_constraints_are_refused_by_name(name):
    with pytest.raises(rv.InputError, match=r"has (SOS|indicator) constraints"):
        rv.as_problem(WRITTEN / name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gurobi.lp", "cplex.lp", "gurobi.mps", "glpk_fixed.mps"])
@settings(max_examples=150)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data.draw(damaged((WRITTEN / name).read_bytes())))
    with contextlib.suppress(rv.InputError):
        assert rv.as_problem(tmp_path / name).shape[1]


@pytest.mark.parametrize("title", ["OBJSENSE ", "OBJSENSE\n    ", "OBJSENS\n ", " objsense\n"])
@pytest.mark.parametrize("sense", ["MAX", "Maximize", "maximise", "MIN", "MINIMIZE"])
def test_the_sense_is_read_in_any_spelling_and_place(mps, title, sense):
    for place in ("head", "tail"):
        assert mps(**{place: f"{title}{sense}\n"}).maximize == (sense.lower()[:3] == "max")


@pytest.mark.parametrize(
    ("head", "goal"), [("", (-1, 7)), ("OBJNAME\n cost\n", (1, -5)), ("OBJNAME cost\n", (1, -5))]
)
def test_the_objective_is_the_named_or_first_free_row_less_its_rhs(mps, head, goal):
    problem = mps(head, " N other\n", " x other -1 cost 1\n x need 1\n", " b cost 5 other -7\n")
    assert (*problem.cost, problem.offset) == goal and problem.row_names == ("need",)


def test_only_the_first_set_of_each_section_is_used(mps):
    problem = mps(
        rows=" L most\n L cap\n",
        rhs=" base need 2\n cap 4\n high most 7\n need 9\nRANGES\n r need 1\n wide most 5\n",
        bounds=" UP tight x 9\n LO loose x 5\n",
    )
    assert sides(problem) == {"most": (-inf, 0), "cap": (-inf, 4), "need": (2, 3)}
    assert (*problem.lower, *problem.upper) == (0, 9)


@pytest.mark.parametrize(
    ("kind", "width", "expected"),
    [("L", -2, (3, 5)), ("G", -2, (5, 7)), ("E", 2, (5, 7)), ("E", -2, (3, 5)), ("L", 0, (5, 5))],
)
def test_a_range_reaches_as_the_rows_kind_says(mps, kind, width, expected):
    assert sides(mps(rows=f" {kind} r\n", rhs=f" b r 5\nRANGES\n b r {width}\n"))["r"] == expected


@pytest.mark.parametrize("indent", ["", " "])
@pytest.mark.parametrize("name", ["name", "RHS", "bounds", "OBJSENSE", "QSECTION", "ENDATA", "$é"])
def test_a_row_column_or_set_may_be_named_like_a_section(mps, name, indent):
    problem = mps(
        rows=f" L {name}\n",
        columns=f"{indent}{name} cost 3\n{indent}{name} {name} 2\n",
        rhs=f"{indent}{name} {name} 5\n",
        bounds=f" UP {name} {name} 9\n",
    )
    assert (problem.names, *problem.cost, *problem.upper) == ((name,), 3, 9)
    assert (problem.matrix[0, 0], sides(problem)[name]) == (2, (-inf, 5))


@pytest.mark.parametrize(
    ("marked", "bounds", "expected"),  # lower, upper, integer, semi
    [
        (False, ["UP b x -3"], (-inf, -3, 0, 0)),
        (False, ["UP b x -3", "LO b x 0"], (0, -3, 0, 0)),
        (False, ["MI b x"], (-inf, inf, 0, 0)),
        (False, ["FR x"], (-inf, inf, 0, 0)),
        (False, ["UP x 1.5D1"], (0, 15, 0, 0)),
        (False, ["BV b x 1"], (0, 1, 1, 0)),
        (False, ["LI b x 0", "UI b x 10E20"], (0, inf, 1, 0)),
        (False, ["LO b x 2", "SC b x 1e30"], (2, inf, 0, 1)),
        (False, ["SI b x 9", "LO b x 2"], (2, 9, 1, 1)),
        (True, ["LO b x 2", "SC b x 9"], (2, 9, 1, 1)),
        (True, [], (0, 1, 1, 0)),
        (True, ["LO b x 0"], (0, inf, 1, 0)),
        (True, ["PL b x"], (0, inf, 1, 0)),
        (True, ["FX b x 0", "BV b x"], (0, 0, 1, 0)),
        (True, ["BV b x", "LO b x 1"], (1, 1, 1, 0)),
    ],
)
def test_bounds_give_a_column_its_range_and_type(mps, marked, bounds, expected):
    columns = INTEGER if marked else " x cost 1\n"
    problem = mps(columns=columns, bounds="".join(f" {line}\n" for line in bounds))
    assert (*problem.lower, *problem.upper, *problem.integer, *problem.semi) == expected


def test_names_in_the_fixed_format_may_hold_spaces(tmp_path):
    (tmp_path / "a.mps").write_text("""NAME          A PLAN
OBJNAME
    NET COST
ROWS
 N  OTHER
 N  NET COST
 G  NEED 1
COLUMNS
    A B C     NET COST            3.   NEED 1              2.
    SPARE     NEED 1               0   $ empty column
RHS
              NEED 1              8.
BOUNDS
 UP BND 1     A B C               9.
ENDATA
""")
    result = rv.solve(tmp_path / "a.mps")
    assert (result.objective, dict(result.values)) == (12, {"A B C": 4, "SPARE": 0})


@pytest.mark.parametrize("tiny", ["1e-13", "1E-12", "0.00000000000025", "3.5e-200"])
def test_tiny_coefficients_are_kept(mps, lp, tiny):
    assert mps(columns=f" x cost 1 need -{tiny}\n").matrix[0, 0] == -float(tiny)
    problem = lp(f"{tiny} a + b", f" c: 1e-3 a - {tiny} b <= {tiny}\n d: a + {tiny} a >= 0\n")
    assert problem.matrix.toarray().tolist() == [[1e-3, -float(tiny)], [1 + float(tiny), 0]]
    assert (problem.cost[0], problem.row_upper[0]) == (float(tiny), float(tiny))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"head": "OBJSENSE\n UP\n"}, "MIN or MAX, not 'UP'"),
        ({"head": "OBJSENCE\n MAX\n"}, "not 'OBJSENCE'"),
        ({"head": "OBJNAME\n need\n"}, "a row of type N, not 'need'"),
        ({"rows": " L need\n"}, "two rows are named need"),
        ({"rows": " N first 2 1 1e-06 0\n"}, "has several objectives"),
        ({"rows": " X r\n"}, "N, L, G or E"),
        ({"columns": " x cost 1 need\n"}, '"x cost 1 need" in COLUMNS must have 3 or 5 fields'),
        ({"columns": " x cost 1,5\n"}, '"1,5" in place of a number'),
        ({"columns": " x need 1\n x need 2\n"}, 'gives "x" a second value in "need"'),
        ({"columns": " x need 1\n y need 1\n x cost 1\n"}, "two variables are named x"),
        ({"columns": " S1 s 'MARKER' 'SOSORG'\n x cost 1\n s 'MARKER' 'SOSEND'\n"}, "has SOS"),
        ({"rhs": " b ned 2\n"}, '"ned", which is not in ROWS'),
        ({"rhs": " b need 2 need 3\n"}, "a second value"),
        ({"bounds": " UP b y 1\n"}, '"y", which is not in COLUMNS'),
        ({"bounds": " UP b x 1\n FX b x 2\n"}, "contradicts"),
        ({"bounds": " UP b x 2x\n"}, '"2x" in place of a number'),
        ({"bounds": " UP x\n"}, "must end in a number"),
        ({"bounds": " XX b x 1\n"}, "no kind of bound"),
        ({"tail": "INDICATORS\n IF need x 1\n"}, "has indicator constraints"),
        ({"tail": "SCENARIOS 2\n NAME low\n"}, "has several scenarios"),
        ({"tail": "QCMATRIX need\n x x 1\n"}, "has quadratic constraints"),
        ({"tail": "ENDATA\nNAME u\nROWS\n"}, "holds one model"),
    ],
)
def test_a_bad_mps_file_is_refused_with_its_cause(mps, parts, message):
    with pytest.raises(rv.InputError, match=message):
        mps(**parts)


def test_a_row_may_have_two_sides(lp):
    rows = (
        " r[1]: -1 <= a - b <= 2\n s: 5 >= 2 a\n + b >= -inf\n t:\n 1 <=\n a <= 4\n 2 < 3 b < 6\n"
    )
    problem = lp(rows=rows + " empty: 0 >= -5\n b <= 7\n")
    assert list(sides(problem).values()) == [
        (-1, 2),
        (-inf, 5),
        (1, 4),
        (2, 6),
        (-5, inf),
        (-inf, 7),
    ]
    assert problem.row_names[:3] == ("r[1]", "s", "t")
    assert problem.matrix.toarray().tolist() == [[1, -1], [2, 1], [1, 0], [0, 3], [0, 0], [0, 1]]


def test_lazy_constraints_and_user_cuts_are_rows(lp):
    tail = "Lazy Constraints 2\n d: a <= 1\nBounds\n a <= 9\nUSER CUTS\n e: b <= 2\nSOS\n"
    assert sides(lp(tail=tail)) == {"c": (-inf, 3), "d": (-inf, 1), "e": (-inf, 2)}


def test_comments_hide_what_they_hold_and_no_more(lp):
    rows = "\\* two\nlines: a <= 0 *\\\n c: a \\* and *\\ + b <= 3 \\ d: b <= 0\n"
    problem = lp("3 a + 2 b + 7", rows + "\\*** banner\n e: a <= 1\n\\* last *\\\n")
    assert problem.matrix.toarray().tolist() == [[1, 1], [1, 0]] and problem.offset == 7


def test_a_binary_keeps_only_bounds_that_are_tighter(lp):
    problem = lp(tail="Binaries\n a b\nBounds\n a = 1\n -1 <= b <= 5\n")
    assert (problem.lower.tolist(), problem.upper.tolist()) == ([1, 0], [1, 1])


@pytest.mark.parametrize(
    "name", ["y[1,2]", "y[a-b,-1]", "y[1][2]", "bin", "gen", "end", "st", "max"]
)
def test_a_variable_may_have_subscripts_or_be_named_like_a_section(lp, name):
    tail = f"Bounds\n {name} <= 4\nGenerals\n {name}\n"
    problem = lp(f"3 {name} + 2 b", f" c: b+{name}<=3\n", tail)
    assert (problem.names, *problem.upper, *problem.integer) == ((name, "b"), 4, inf, True, False)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"objective": "a + bin", "tail": "Generals\na\nbin\n"}, "line 7 may be a section or a"),
        ({"rows": " c: 1 <= a >= 2\n"}, "line 4"),
        ({"rows": "\\* a\nb *\\\n c:\n 1 <= a <= 2\n" + " a <= 1\n" * 3 + " a b <= 1"}, "line 11"),
        ({"rows": " c: a + [ b^2 ] <= 1\n"}, "has quadratic constraints"),
        ({"objective": "a + [ b^2 ]/2"}, "has a quadratic objective"),
        ({"rows": " c: a = 1 -> b <= 0\n"}, "has indicator constraints"),
        ({"tail": "SOS\n s: S1:: a:1 b:2\n"}, "has SOS constraints"),
        ({"tail": "General Constraints\n g: a = ABS ( b )\n"}, "has general constraints"),
    ],
)
def test_a_bad_lp_file_is_refused_with_its_cause(lp, parts, message):
    with pytest.raises(rv.InputError, match=message):
        lp(**parts)
