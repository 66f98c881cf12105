"""How far down a brancher is used, and how many strong-branching LPs it may ask for."""

from pydantic import BaseModel, ConfigDict, Field


class Branching(BaseModel):
    """How a policy's brancher is used: down to which depth, and with how much look-ahead."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    depth: int | None = Field(default=None, ge=0, le=1000)
    """Below this depth, the solver's own rule takes over."""
    probes: int = Field(default=0, ge=0, le=100)
    """The most candidates whose LPs are solved at one node."""
    probe_depth: int = Field(default=1000, ge=0)
    margin: float = Field(default=1.0, ge=0)
    """Only those scored this close to the best are probed, so a clear favourite needs no LP."""
    reliability: int = Field(default=1000, ge=1)
    """After this many probes of a variable, its pseudocosts stand in for them."""
    simulations: int = Field(default=0, ge=0, le=10_000)
    """For a brancher that plans: how many look-aheads it makes at a node."""
    exact: bool = False
    """Whether it looks ahead through the children's real LPs, and not its learned dynamics."""
