"""How much effort each rung of the ladder gets."""

from pydantic import BaseModel, ConfigDict, Field


class Ladder(BaseModel):
    """The effort of the root heuristics. The defaults are `no-learning`'s; training tunes them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    cut_rounds: int = Field(default=2, ge=0, le=20)
    """Rounds of cuts before the first dive."""
    easy_share: float = Field(default=0.0, ge=0, le=1)
    """Those rounds are skipped if at most this share of the integers is stuck at a fraction."""
    dives: int = Field(default=6, ge=0, le=10)
    """The most dives. Those after the third run only while the gap is nearly closed."""
    free_share: float = Field(default=0.1, gt=0, le=1)
    """The share of the integers that the first dive leaves free. Each later one frees more."""
    confidence: float = Field(default=0.9, ge=0, le=1)
    """No guess below this is fixed, and a dive takes those above it all at once."""
    spacing: int = Field(default=2, ge=1, le=4)
    """The other choices of one step of a dive lie more than twice this many hops apart."""
    tolerance: float = Field(default=0.02, gt=0)
    """A step that loses more than this share of the gap is reconsidered."""
    reach: float = Field(default=30.0, gt=0)
    """A point this many gaps from the bound is not worth further rungs."""
    searches: int = Field(default=1, ge=0, le=5)
    """How many restricted problems the solver gets before it gets the whole one."""
    windows: int = Field(default=0, ge=0, le=1000)
    """Regions of `free_share` are searched until this many in a row have brought nothing."""
