"""One level's map in the space of the pairs, with two exact forms of the pair loss's gradient.

With the n pairs S and T as rows, K = SS', E = diag(eps) and J = (EKE + reg I)^-1, the map of Eq. 5 is
``B = S'WT`` for ``W = EJE``. The source rows X meet it only through ``SX'``, so no product runs over the
source's features. The pair loss depends on T only through ``C = TT' = LL'``, for a triangular L.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from hetl._threads import threads_for
from hetl._typing import Array
from hetl.paired.ridge import reg_too_small
from hetl.paired.tlwc.products import SparseProduct, cross_products

# A strip of this many rows is transposed within the processor's cache.
STRIP = 64


@dataclass(frozen=True)
class PairProducts:
    """What the weights do not change. Each matrix has a row for each pair."""

    K: Array
    SX: Array | SparseProduct
    T: Array
    L: Array

    @classmethod
    def of(cls, S: Array, T: Array, X: Array) -> Self:
        return cls(S @ S.T, cross_products(S, X), T, _triangular_factor(T))


class PairLevel(ABC):
    """The map of one level under the current weights. Pairs outside ``kept`` must have the weight 0."""

    def __init__(self, pairs: PairProducts, reg: float, kept: Array | slice, dtype: np.dtype) -> None:
        self.pairs = pairs
        self.reg = reg
        self.kept = kept
        self.K = pairs.K[kept][:, kept].astype(dtype, copy=False)
        self.SX = pairs.SX[kept]
        self.T = pairs.T[kept]
        # The formulas divide by eps. Below this floor a weight is lost in rounding beside reg, and a
        # gradient is proportional to its weight, so it is computed at the floor and scaled down.
        self.floor = np.sqrt(np.finfo(dtype).eps * reg / np.trace(pairs.K))

    def reweigh(self, eps: Array) -> None:
        self.true_eps = eps[self.kept]
        self.eps = np.maximum(self.true_eps, self.floor).astype(self.K.dtype)
        system = self.K * self.eps
        system *= self.eps[:, None]
        system[np.diag_indices_from(system)] += self.reg
        self.J = _inverse(system, self.reg)

    def times_W(self, V: Array) -> Array:
        """``WV``, for a row of ``V`` for each kept pair."""
        eps = self.eps[:, None]
        # J is symmetric, and its transpose has the faster memory order for this product.
        return (eps * (self.J.T @ (eps * V))).astype(V.dtype, copy=False)

    def target_gradient(self, WTV: Array, WSXU: Array) -> Array:
        """As ``Maps.weight_gradient``, for the slope ``UV'``. The residuals of TV are ``reg E^-2 WTV``."""
        products = (WTV.astype(np.float64) * WSXU).sum(axis=1)
        return self._for_all_pairs(2 * self.reg * products / self.eps.astype(np.float64) ** 3)

    @abstractmethod
    def pair_loss(self) -> tuple[float, Array]:
        """Eq. 4 with all weights 1 at the weighted map, and its gradient in the weights of all pairs."""

    def _for_all_pairs(self, gradient_at_floor: Array) -> Array:
        gradient = np.zeros(len(self.pairs.K))
        gradient[self.kept] = gradient_at_floor * self.true_eps / self.eps
        return gradient


class _Dropped(NamedTuple):
    """The dropped pairs' rows of K and L in the kept pairs' columns, and the loss that no map removes."""

    K: Array
    L: Array
    out_of_reach: float


class AllPairs(PairLevel):
    """The form for when most pairs have a weight: ``3 a^3 + 5 d a^2`` operations for a kept and d dropped.

    With the residuals R and the hat matrix ``H = I - reg J``, the gradient is
    ``g_i = -4 sum_j H_ij (RR')_ij (1 - eps_j^2) / eps_j``. For ``N = JEL``, the residuals'
    products are ``RR' = reg^2 E^-1 NN' E^-1``. A dropped pair no longer shapes the map, but its
    residual still counts in the loss.
    """

    def __init__(self, pairs: PairProducts, reg: float, kept: Array | None = None) -> None:
        super().__init__(pairs, reg, slice(None) if kept is None else kept, pairs.K.dtype)
        self.L = pairs.L
        self.dropped = None
        if kept is not None:
            dropped = np.setdiff1d(np.arange(len(pairs.K)), kept)
            # With the kept pairs first, their own block of L is triangular.
            L = _triangular_factor(pairs.L[np.concatenate([kept, dropped])])
            a = len(kept)
            self.L = np.asfortranarray(L[:a, :a])
            self.dropped = _Dropped(pairs.K[dropped][:, kept], L[a:, :a], float(np.square(L[a:, a:]).sum()))

    def pair_loss(self) -> tuple[float, Array]:
        trmm, syrk, symv = get_blas_funcs(("trmm", "syrk", "symv"), (self.J,))
        EL = self.L * self.eps[:, None]
        with threads_for(2 * len(EL) ** 3):
            N = trmm(1, EL, self.J, side=1, lower=1)
            NN = syrk(1, N, lower=1)  # only its lower triangle is filled in

        eps = self.eps.astype(np.float64)
        squared_residuals = self.reg**2 * NN.diagonal() / eps**2
        # At the weighted optimum, the weighted errors and the penalty add up to reg tr(T'WT).
        weighted_objective = self.reg * float(np.einsum("ij,ij->j", N, EL).sum(dtype=np.float64))
        loss = weighted_objective + float((1 - eps**2) @ squared_residuals)

        # Off the diagonal H is -reg J. On it, 1 - reg J would cancel for small weights, so use H = EKE J.
        leverage = eps * ((self.K.T * self.J) @ self.eps)
        own_term = leverage * squared_residuals * (1 - eps**2) / eps
        NN *= self.J
        np.fill_diagonal(NN, 0)
        shortfall = ((1 - eps**2) / eps**2).astype(NN.dtype)
        other_terms = -(self.reg**3) * symv(1, NN, shortfall, lower=1) / eps
        if self.dropped is not None:
            dropped_loss, dropped_terms = self._dropped_part(self.dropped, EL, N)
            loss += dropped_loss
            other_terms += dropped_terms
        return loss, self._for_all_pairs(-4 * (own_term + other_terms))

    def _dropped_part(self, dropped: _Dropped, EL: Array, N: Array) -> tuple[float, Array]:
        """The dropped pairs' share of the loss and of the sum over j, where ``H_ij / eps_j = (JEK)_ij``."""
        trmm = get_blas_funcs("trmm", (self.J,))
        with threads_for(5 * len(dropped.K) * len(EL) ** 2):
            JEK = self.J @ (dropped.K * self.eps).T
            residuals = dropped.L - trmm(1, EL, JEK.T, side=1, lower=1)
            terms = np.einsum("ij,ij->i", JEK, N @ residuals.T)
        loss = dropped.out_of_reach + float(np.square(residuals).sum(dtype=np.float64))
        return loss, self.reg * terms / self.eps


class LivingPairs(PairLevel):
    """The form for the a pairs in ``kept``, since a weight of 0 stays 0: ``7 a^3`` operations.

    The loss is ``tr(C) - 2 tr(KCW) + tr(QWCW)`` for ``Q = K^2 + reg K``. W is zero outside the kept pairs,
    so KC, Q and C are cut down to them, once. With ``V = E^-1 JE``, the gradient is
    ``-4 reg eps * diag(V (KC - QWC) V')``. Squaring K squares its rounding errors, hence float64.
    """

    def __init__(self, pairs: PairProducts, reg: float, kept: Array) -> None:
        super().__init__(pairs, reg, kept, np.dtype(np.float64))
        K_rows = pairs.K[kept].astype(np.float64)
        L = pairs.L.astype(np.float64)
        C_columns = L @ L[kept].T
        self.trace_C = float(np.square(L).sum())
        self.C = C_columns[kept]
        self.KC = K_rows @ C_columns
        self.Q = K_rows @ K_rows.T + reg * self.K

    def pair_loss(self) -> tuple[float, Array]:
        eps = self.eps[:, None]
        EJ = eps * self.J.T
        W = EJ * self.eps
        V = EJ.T / eps
        misfit = self.KC - self.Q @ W @ self.C
        loss = self.trace_C - float(np.vdot(self.KC + misfit, W))
        diagonal = np.einsum("ij,ij->i", V @ misfit, V)
        return loss, self._for_all_pairs(-4 * self.reg * self.eps * diagonal)


def _triangular_factor(T: Array) -> Array:
    """L with ``LL' = TT'``. QR also finds it when pairs repeat or outnumber the target's features."""
    R = np.asarray(np.linalg.qr(T.T, mode="r"))
    L = np.zeros((len(T), len(T)), T.dtype, order="F")
    L[:, : len(R)] = R.T
    return L


def _inverse(system: Array, reg: float) -> Array:
    """The inverse of a positive definite matrix, which is overwritten."""
    potrf, potri = get_lapack_funcs(("potrf", "potri"), (system,))
    with threads_for(len(system) ** 3):
        # The transpose is the same matrix, in the memory order that LAPACK works in without a copy.
        factor, failed_at = potrf(system.T, lower=1, overwrite_a=1)
        if failed_at:
            raise reg_too_small(reg)
        inverse, _ = potri(factor, lower=1, overwrite_c=1)
    # LAPACK has filled in the lower triangle, and left zeros above it.
    diagonal = inverse.diagonal().copy()
    for start in range(0, len(inverse), STRIP):
        strip = slice(start, start + STRIP)
        inverse[: strip.stop, strip] += inverse[strip, : strip.stop].T
    np.fill_diagonal(inverse, diagonal)
    return inverse
