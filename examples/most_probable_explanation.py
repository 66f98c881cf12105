"""Ask a Bayesian network why the grass is wet."""

import tempfile
from pathlib import Path

import resolvent as rv

NAMES = ["rain", "sprinkler", "wet grass"]
MODEL = """BAYES
3
2 2 2
3
1 0        # rain
2 0 1      # the sprinkler, given rain
3 0 1 2    # wet grass, given both

2  0.8 0.2
4  0.6 0.4  0.99 0.01
8  1 0  0.1 0.9  0.2 0.8  0.01 0.99
"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "garden.uai").write_text(MODEL)
    query = rv.read_uai(Path(folder, "garden.uai"), evidence={2: 1})

result = rv.solve(query)
print(result)  # the objective is ln(0.8 * 0.4 * 0.9)
print({NAMES[variable]: state for variable, state in rv.assignment(result).items()})
# Prints, among other things: {'rain': 0, 'sprinkler': 1, 'wet grass': 1}
