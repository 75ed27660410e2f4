"""TLWC's classifier f_theta: what the algorithm asks of it, and the linear one in closed form."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from hetl._softmax import Softmax, backward, cross_entropy, fit_softmax
from hetl._typing import Array
from hetl.paired.tlwc.maps import Mapped, Slopes


@dataclass(frozen=True)
class Labelled:
    """The labelled target rows' stacked levels, and one-hot labels of those rows and the source rows."""

    Z_target: Array
    Y_target: Array
    Y_source: Array


@dataclass(frozen=True)
class LookAhead:
    """The source loss (Eq. 6), the target loss one step later (Eq. 8), and its gradient in Z."""

    source_loss: float
    target_loss: float
    slopes: Slopes


class Head(Protocol):
    """Each method returns a new head and leaves this one as it is."""

    def logits(self, Z: Array) -> Array: ...

    def stepped(self, Z: Mapped, data: Labelled, rate: float) -> Self:
        """One gradient step on the source loss (Eqs. 13 and 16)."""

    def trained(self, Z: Mapped, data: Labelled, roughly: bool) -> Self:
        """Trained on the mapped source rows, starting from here."""

    def look_ahead(self, Z: Mapped, data: Labelled, rate: float, sharpness: float) -> LookAhead:
        """Differentiate through one step (Eq. 7); target logits are multiplied by ``sharpness``."""

    def fine_tuned(self, data: Labelled, sharpness: float, reg: float) -> Self:
        """Fitted to the labelled target rows while held close to this head (Algorithm 1, last line)."""


def fit_sharpness(logits: Array, targets: Array) -> float:
    """The factor on the logits that best fits the labels, under a standard normal prior on its log.

    A head trained on mapped rows is too sure or too shy on real ones. Left alone, that error would
    dominate the target loss, which would then say little about any one pair.
    """

    def slope(log_factor: float) -> float:
        scaled = np.exp(log_factor) * logits
        return float((cross_entropy(scaled, targets)[1] * scaled).sum() + log_factor)

    low, high = -30.0, 30.0
    return float(np.exp(low if slope(low) >= 0 else brentq(slope, low, high)))


def training_tolerance(dtype: np.dtype, roughly: bool) -> float:
    """Where the head's training stops. Between rounds it only has to point the look-ahead the right way."""
    return (2e-3 if dtype == np.float32 else 1e-5) * (10 if roughly else 1)


@dataclass(frozen=True)
class LinearHead:
    """Softmax regression with the penalty ``reg``."""

    model: Softmax
    reg: float

    def logits(self, Z: Array) -> Array:
        return self.model.logits(Z)

    def stepped(self, Z: Mapped, data: Labelled, rate: float) -> Self:
        slope = cross_entropy(self.model.logits(Z), data.Y_source)[1]
        return replace(self, model=Softmax(self.model.theta - rate * backward(Z, slope) / Z.shape[0]))

    def trained(self, Z: Mapped, data: Labelled, roughly: bool) -> Self:
        tol = training_tolerance(Z.dtype, roughly)
        return replace(self, model=fit_softmax(Z, data.Y_source, self.reg, start=self.model, tol=tol))

    def look_ahead(self, Z: Mapped, data: Labelled, rate: float, sharpness: float) -> LookAhead:
        """With D the source errors and v the target gradient, dL/dZ = -rate (D v' + (dD along v) theta')."""
        theta, n_source, n_target = self.model.theta, Z.shape[0], len(data.Z_target)
        logits = self.model.logits(Z)
        source_loss, errors = cross_entropy(logits, data.Y_source)
        ahead = Softmax(sharpness * (theta - rate * backward(Z, errors) / n_source))
        target_loss, slope = cross_entropy(ahead.logits(data.Z_target), data.Y_target)
        v = sharpness * backward(data.Z_target, slope) / n_target

        p, change = softmax(logits, axis=1), Softmax(v).logits(Z)
        error_change = p * (change - (p * change).sum(axis=1, keepdims=True))
        U = -rate / n_source * np.hstack([errors, error_change])
        blocks = np.split(np.hstack([v, theta])[:-1], len(Z.maps.source))
        return LookAhead(source_loss / n_source, target_loss / n_target, [(U, V) for V in blocks])

    def fine_tuned(self, data: Labelled, sharpness: float, reg: float) -> Self:
        """Softmax regression on the target rows, penalised for its distance from the rescaled head."""
        prior = Softmax(sharpness * self.model.theta)
        return replace(self, model=fit_softmax(data.Z_target, data.Y_target, reg, prior=prior))
