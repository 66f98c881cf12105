"""Which parts of a family's experience a solve uses."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Reuse(BaseModel):
    """By default, none. A memory learns which to turn on, and so does `auto`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    points: Literal["off", "repair", "search"] = "off"
    """Complete the nearest earlier solutions on today's data; or also search where they differ."""
    heuristics: bool = True
    """Whether the solver's own heuristics stay on, once such a point is in hand."""
    pseudocosts: bool = False
    """Branch by the earlier pseudocosts, with less strong branching."""
    lazy_rows: bool = False
    """Hold back the rows that no recent solve has needed, until a point breaks them."""
    basis: bool = False
    """Start an LP, or the ladder's root, from the latest basis. The other parts always do."""
    path_cuts: bool = False
    """Add path inequalities, where stock is carried along rows with fixed charges."""
    blocks: bool = False
    """Decompose a model whose integer blocks are tied by few rows."""

    def __str__(self) -> str:
        parts = [f"points ({self.points})"] * (self.points != "off")
        parts += [name for name, is_on in self if is_on is True and name != "heuristics"]
        return ", ".join(parts + ["no solver heuristics"] * (not self.heuristics))
