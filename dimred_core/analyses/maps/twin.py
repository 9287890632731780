"""What a method draws when there is nothing to find."""

import numpy as np

from dimred_core.analyses.maps.stand_ins import noise_twin
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.methods.fitting import fit_method
from dimred_core.parameters import Settings


@stage
def fit_twin(prepared: Prepared, method: str, settings: Settings) -> np.ndarray:
    return fit_method(noise_twin(prepared), method, settings).points
