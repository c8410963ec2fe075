"""Fits the textbook models to choices and to conditioning curves."""

from basalganglia.studies.fitting.estimation import Fit
from basalganglia.studies.fitting.launch import fit
from basalganglia.studies.fitting.recovery import model_recovery, parameter_recovery

__all__ = ["Fit", "fit", "model_recovery", "parameter_recovery"]
