"""Describes one run for the panels: its fields, its line styles and its averaging window."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
import xarray as xr

from whorl.averages import time_average
from whorl.errors import MissingOutputError
from whorl.run import Run
from whorl.truncation import RetainedModes

Window = tuple[float, float]

COLOURS = ("#0b5fa5", "#d1495b", "#2a9d6f", "#e69f00", "#7b52ab", "#3bb0d6", "#8c5a3c", "#777777")
_DASHES = ("-", "--", ":", "-.", (0, (8, 2)), (0, (5, 1.5, 1, 1.5, 1, 1.5)))


@dataclass(frozen=True)
class Field:
    name: str  # "kinetic", "magnetic", "theta", or the name of a scalar or of a deck's field
    kind: str | None = None  # that of a field in the deck's [fields]

    @property
    def is_from_deck(self) -> bool:
        return self.kind is not None

    @property
    def is_u_or_b(self) -> bool:
        return self.name in ("kinetic", "magnetic")

    def column(self, quantity: str) -> str:
        """Returns the name of the column in series.csv that holds a quantity of this field."""
        is_bare = self.name == "kinetic" and quantity != "energy"
        return quantity if is_bare else f"{self.name}_{quantity}"

    def whole_dissipation(self, table: xr.Dataset) -> xr.DataArray:
        """Returns the dissipation in the series or the spectra, with that of any subgrid model."""
        return table[self.column("dissipation")] + self.subgrid_dissipation(table)

    def subgrid_dissipation(self, table: xr.Dataset) -> xr.DataArray | float:
        """Returns the subgrid dissipation, which is 0 at the times that have no model."""
        column = self.column("subgrid_dissipation")
        return table[column].fillna(0) if column in table else 0


class Subject:
    """One of the `count` runs on the page. `window` is the user's choice of times, if any."""

    def __init__(self, run: Run, label: str, index: int, count: int, window: Window | None) -> None:
        self.run = run
        self.deck = run.deck
        self.label = label
        self.index = index
        self.is_alone = count == 1
        self._window = window
        self.has_used_window = False  # whether a panel has asked for the user's choice

    @cached_property
    def series(self) -> xr.Dataset:
        return self.run.series

    @cached_property
    def spectra(self) -> xr.Dataset:
        return self.run.spectra

    @cached_property
    def fields(self) -> list[Field]:
        equations = self.deck["physics"]["equations"]
        names = ["kinetic"] * (equations != "custom")
        names += ["magnetic"] * equations.endswith("mhd") + ["theta"] * (equations == "boussinesq")
        fields = [Field(name) for name in (*names, *self.deck.get("scalars", {}))]
        for name, table in self.deck.get("fields", {}).items():
            if name == "u" and table["kind"] in ("vector", "solenoidal"):
                fields.insert(0, Field("kinetic", table["kind"]))
            else:
                fields.append(Field(name, table["kind"]))
        return fields

    @property
    def has_velocity(self) -> bool:
        return self.fields[0].name == "kinetic"

    @property
    def viscosity(self) -> float:
        """The viscosity. That of a deck's own u is read from the series, and is 0 if unknown."""
        if "viscosity" in self.deck["physics"]:
            return self.deck.number("physics.viscosity")
        with suppress(MissingOutputError, KeyError, IndexError):
            cube = self.series["kolmogorov_scale"] ** 4 * self.series["dissipation"]
            return float(cube.dropna("time")[-1] ** (1 / 3))
        return 0

    @property
    def is_plane(self) -> bool:
        return RetainedModes(self.deck).dimensions < 3

    @property
    def has_kolmogorov_scale(self) -> bool:
        is_hyperviscous = self._is_positive("physics.hyperviscosity")
        return self.viscosity > 0 and not is_hyperviscous and not self.is_plane

    @property
    def subgrid_model(self) -> str | None:
        """The value of les.model in the latest deck, or None without a model."""
        model: str = self.deck.lookup("les.model", "none")
        return None if model == "none" else model

    def _is_positive(self, key: str) -> bool:
        return self.deck.lookup(key) is not None and self.deck.number(key) > 0

    def diffusivity(self, field: Field) -> float | None:
        """Returns the field's ordinary diffusion coefficient.

        The result is None if the field has hyperdiffusion, or a rate that the deck has written.
        """
        if field.is_from_deck:
            return None
        key, hyper_key = {
            "kinetic": ("physics.viscosity", "physics.hyperviscosity"),
            "magnetic": ("physics.resistivity", "physics.hyperresistivity"),
            "theta": ("physics.diffusivity", "physics.hyperdiffusivity"),
        }.get(field.name, (f"scalars.{field.name}.diffusivity", "physics.hyperdiffusivity"))
        if self.deck.lookup(hyper_key) is None:
            hyper_key = "physics.hyperviscosity"
        return None if self._is_positive(hyper_key) else self.deck.number(key)

    @cached_property
    def over_n2(self) -> xr.DataArray | None:
        """1 / N^2 over time, as a restart may change it; None without stable stratification."""
        if Field("theta") not in self.fields:
            return None
        with suppress(MissingOutputError, KeyError):
            energy = self.series["theta_energy"]
            ratio = (self.series["potential_energy"] / energy.where(energy > 0)).dropna("time")
            if ratio.size:
                return ratio.drop_vars("step") if (ratio > 0).all() else None
        n2 = self.deck.number("physics.stratification")
        return xr.DataArray([1 / n2], {"time": [0.0]}) if n2 > 0 else None

    def name_of(self, field: Field) -> str:
        """Returns the name of the field's energy in legends."""
        return "potential" if field.name == "theta" and self.over_n2 is not None else field.name

    def as_energy(self, field: Field, values: xr.DataArray) -> xr.DataArray:
        """Divides theta's energy or rates by N^2, giving potential energy, if N^2 is positive."""
        if field.name != "theta" or self.over_n2 is None:
            return values
        return values * self.over_n2.reindex(time=values["time"].values, method="nearest")

    def style(self, variant: int, name: str) -> dict[str, Any]:
        """Returns a line style: a colour per curve for one run, or else per run, with dashes."""
        if self.is_alone:
            return {"color": COLOURS[variant % len(COLOURS)], "label": name}
        return {
            "color": COLOURS[self.index % len(COLOURS)],
            "linestyle": _DASHES[variant % len(_DASHES)],
            "label": name,
        }

    @cached_property
    def window(self) -> Window:
        """The times at which spectra and PDFs are shown, unless the user has chosen them.

        For a forced run this is the second half. Otherwise it is the peak of dissipation, or the
        end if there is no peak.
        """
        if self._window is not None:
            self.has_used_window = True
            return self._window
        try:
            time = self.series["time"].values
        except MissingOutputError:
            return np.inf, np.inf
        if self._is_forced():
            return max((time[0] + time[-1]) / 2, self._last_change_of_shells()), time[-1]
        loss = sum(f.whole_dissipation(self.series).values for f in self.fields if f.is_u_or_b)
        peak = int(np.argmax(np.nan_to_num(loss)))
        moment = time[peak if peak > 0 else -1]
        return moment, moment

    def _is_forced(self) -> bool:
        """Returns whether a force or a shear has done work, or may have if the series cannot tell.

        An analysis of snapshots leaves the injection by a stochastic force empty.
        """
        rates, totals = (
            [self.series[f.column(gain)] for f in self.fields if f.column(gain) in self.series]
            for gain in ("injection", "injected")
        )
        if "production" in self.series or any(np.nan_to_num(g).any() for g in (*rates, *totals)):
            return True
        return bool(self.deck.get("forcing")) and any(rate.isnull().any() for rate in rates)

    def _last_change_of_shells(self) -> float:
        """Returns when the number of shells last changed. An average should not span that time."""
        try:
            shells = self.spectra[self.fields[0].column("energy")].count("k").values
        except MissingOutputError:
            return -np.inf
        changes = np.flatnonzero(np.diff(shells))
        return float(self.spectra["time"][changes[-1] + 1]) if changes.size else -np.inf

    @property
    def has_chosen_window(self) -> bool:
        return self._window is not None

    def window_in(self, data: xr.Dataset) -> Window:
        """Clips the window to an output's times. A single time moves to the nearest output.

        A default window shrinks to the outputs inside it, so that no earlier one enters the mean.
        """
        time = data["time"].values
        window = self.window
        if self._window is None and window[0] == np.inf and self.deck.get("forcing"):
            window = (time[0] + time[-1]) / 2, time[-1]  # there is no series, as in an analysis
        start, end = np.clip(window, time[0], time[-1]).tolist()
        if self._window is None:
            round_off = 1e-9 * (end - start)
            inside = time[(time >= start - round_off) & (time <= end + round_off)]
            start, end = inside[[0, -1]].tolist() if inside.size else (end, end)
        if start == end:
            start = end = float(time[np.abs(time - start).argmin()])
        return start, end

    def outputs_in(self, data: xr.Dataset) -> int:
        """Returns how many of an output's times lie in the window, and at least one."""
        return max(1, data["time"].sel(time=slice(*self.window_in(data))).size)

    def points_in(self, data: xr.Dataset) -> int:
        """Returns how many values of the field an output's average over the window draws on."""
        return self.outputs_in(data) * int(math.prod(self.deck["grid"]["n"]))

    def loss_rate(self, field: Field, window: Window) -> float:
        """Returns the mean rate of energy loss: of u and b together, or of one other field.

        The result is NaN if neither the series nor the spectra reach the window.
        """
        if not field.is_u_or_b:
            return self.mean_dissipation(field, window)
        rate = sum(self.mean_dissipation(f, window) for f in self.fields if f.is_u_or_b)
        if "drag" in self.deck["physics"]:
            rate += self._mean(field, itemgetter("drag"), window)
        return rate

    def mean_dissipation(self, field: Field, window: Window) -> float:
        """Returns the mean dissipation, with that of any subgrid model."""
        return self._mean(field, field.whole_dissipation, window)

    def _mean(
        self, field: Field, rate_in: Callable[[xr.Dataset], xr.DataArray], window: Window
    ) -> float:
        """Averages a rate from the series, or else from its spectrum."""
        with suppress(MissingOutputError, KeyError, ValueError):
            return float(time_average(self.as_energy(field, rate_in(self.series)), *window))
        with suppress(MissingOutputError, LookupError, ValueError):
            total = rate_in(self.spectra).sum("k") * float(self.spectra["k"][1])
            return float(time_average(self.as_energy(field, total), *window))
        return np.nan
