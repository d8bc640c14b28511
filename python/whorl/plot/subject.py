"""What the panels need to know of one run."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from whorl.averages import time_average
from whorl.errors import MissingOutputError
from whorl.run import Run

Window = tuple[float, float]

COLOURS = ("#0b5fa5", "#d1495b", "#2a9d6f", "#e69f00", "#7b52ab", "#3bb0d6", "#8c5a3c", "#777777")
_DASHES = ("-", "--", ":", "-.", (0, (8, 2)), (0, (5, 1.5, 1, 1.5, 1, 1.5)))


@dataclass(frozen=True)
class Field:
    name: str  # kinetic, magnetic, theta, or a scalar's

    @property
    def is_vector(self) -> bool:
        return self.name in ("kinetic", "magnetic")

    def column(self, quantity: str) -> str:
        """Its name in series.csv."""
        is_bare = self.name == "kinetic" and quantity != "energy"
        return quantity if is_bare else f"{self.name}_{quantity}"


class Subject:
    """A run on the page. It is number `index` of `count`, and `window` is the user's choice."""

    def __init__(self, run: Run, label: str, index: int, count: int, window: Window | None) -> None:
        self.run = run
        self.deck = run.deck
        self.label = label
        self.index = index
        self.is_alone = count == 1
        self._window = window

    @cached_property
    def series(self) -> xr.Dataset:
        return self.run.series

    @cached_property
    def spectra(self) -> xr.Dataset:
        return self.run.spectra

    @cached_property
    def fields(self) -> list[Field]:
        equations = self.deck["physics"]["equations"]
        names = ["kinetic"]
        names += ["magnetic"] * equations.endswith("mhd") + ["theta"] * (equations == "boussinesq")
        return [Field(name) for name in (*names, *self.deck.get("scalars", {}))]

    @property
    def is_plane(self) -> bool:
        return sum(n > 3 for n in self.deck["grid"]["n"]) < 3

    @property
    def has_kolmogorov_scale(self) -> bool:
        viscous, hyper = (self.deck.number(f"physics.{k}viscosity") > 0 for k in ("", "hyper"))
        return viscous and not hyper and not self.is_plane

    def diffusivity(self, field: Field) -> float | None:
        """The field's viscosity, resistivity or diffusivity; None if it has hyperviscosity too."""
        key, hyper_key = {
            "kinetic": ("physics.viscosity", "physics.hyperviscosity"),
            "magnetic": ("physics.resistivity", "physics.hyperresistivity"),
            "theta": ("physics.diffusivity", "physics.hyperdiffusivity"),
        }.get(field.name, (f"scalars.{field.name}.diffusivity", "physics.hyperdiffusivity"))
        if self.deck.lookup(hyper_key) is None:
            hyper_key = "physics.hyperviscosity"
        return None if self.deck.number(hyper_key) > 0 else self.deck.number(key)

    @cached_property
    def over_n2(self) -> xr.DataArray | None:
        """1 / N^2 over time, since a restart may change it. None without stable stratification."""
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
        """What the legends call the field's energy."""
        return "potential" if field.name == "theta" and self.over_n2 is not None else field.name

    def as_energy(self, field: Field, values: xr.DataArray) -> xr.DataArray:
        """In a stable stratification, turns theta's energy or its rates into potential energy."""
        if field.name != "theta" or self.over_n2 is None:
            return values
        return values * self.over_n2.reindex(time=values["time"].values, method="nearest")

    def style(self, variant: int, name: str) -> dict[str, Any]:
        """A lone run's curves differ in colour. Otherwise runs do, and their curves in dashes."""
        if self.is_alone:
            return {"color": COLOURS[variant % len(COLOURS)], "label": name}
        return {
            "color": COLOURS[self.index % len(COLOURS)],
            "linestyle": _DASHES[variant % len(_DASHES)],
            "label": name,
        }

    @cached_property
    def window(self) -> Window:
        """The second half of a forced run; else the peak of dissipation, or the end without one."""
        if self._window is not None:
            return self._window
        try:
            time = self.series["time"].values
        except MissingOutputError:
            return np.inf, np.inf
        if any(np.nan_to_num(self.series[f.column("injected")]).any() for f in self.fields):
            return max((time[0] + time[-1]) / 2, self._last_change_of_shells()), time[-1]
        loss = sum(self.series[f.column("dissipation")].values for f in self.fields if f.is_vector)
        peak = int(np.argmax(np.nan_to_num(loss)))
        moment = time[peak if peak > 0 else -1]
        return moment, moment

    def _last_change_of_shells(self) -> float:
        """A mean across it would join spectra of different times."""
        try:
            shells = self.spectra["kinetic_energy"].count("k").values
        except MissingOutputError:
            return -np.inf
        changes = np.flatnonzero(np.diff(shells))
        return float(self.spectra["time"][changes[-1] + 1]) if changes.size else -np.inf

    def window_in(self, data: xr.Dataset) -> Window:
        """The part of the window that an output covers. A single time goes to the nearest one."""
        time = data["time"].values
        start, end = np.clip(self.window, time[0], time[-1]).tolist()
        if start == end:
            start = end = float(time[np.abs(time - start).argmin()])
        return start, end

    def loss_rate(self, field: Field, window: Window) -> float:
        """For u and b, all that the two lose; for a scalar, its own dissipation.

        It is NaN if the series does not reach the window.
        """
        columns = [field.column("dissipation")]
        if field.is_vector:
            columns = ["drag", *(f.column("dissipation") for f in self.fields if f.is_vector)]
        try:
            rates = (self.as_energy(field, self.series[column]) for column in columns)
            return sum(float(time_average(rate, *window)) for rate in rates)
        except (MissingOutputError, ValueError):
            return np.nan
