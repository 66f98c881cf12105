"""The model's features, one to a module. Their rules are replayed in `plan.replay`."""

from resolvent_hydro.model.features.balance import BALANCE
from resolvent_hydro.model.features.commitments import COMMITMENTS
from resolvent_hydro.model.features.curves import CURVES
from resolvent_hydro.model.features.delays import DELAYS
from resolvent_hydro.model.features.ends import ENDS
from resolvent_hydro.model.features.heads import HEADS
from resolvent_hydro.model.features.limits import LIMITS
from resolvent_hydro.model.features.outages import OUTAGES
from resolvent_hydro.model.features.pumps import PUMPS
from resolvent_hydro.model.features.ramps import RAMPS
from resolvent_hydro.model.features.ranges import RANGES
from resolvent_hydro.model.features.sales import SALES
from resolvent_hydro.model.features.spill_ramps import SPILL_RAMPS
from resolvent_hydro.model.features.starts import STARTS
from resolvent_hydro.model.features.units import UNITS
from resolvent_hydro.model.features.water import WATER

# This is the order of the columns, of the rows and of a plan's variables. Stored bases count on it.
# What sends water comes before BALANCE.
FEATURES = (
    SALES,
    UNITS,
    CURVES,
    RANGES,
    RAMPS,
    WATER,
    PUMPS,
    STARTS,
    OUTAGES,
    COMMITMENTS,
    DELAYS,
    BALANCE,
    SPILL_RAMPS,
    LIMITS,
    ENDS,
    HEADS,
)
