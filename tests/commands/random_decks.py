"""Draws valid decks from a seed."""

import random

from flows import random_field, write_deck

EQUATIONS = ["navier-stokes", "mhd", "hall-mhd", "boussinesq"]
DEALIASING = ["phase-shift", "phase-shift-exact", "sphere", "half", "cube"]


class Draw:
    """A grid, a box, equations without dissipation, initial fields and ranks."""

    def __init__(self, seed):
        self.random = draw = random.Random(seed)
        self.n = [draw.randint(10, 24), draw.randint(10, 24), draw.choice([1, *range(7, 20)])]
        self.length = [round(draw.uniform(4, 9), 3) for _ in range(3)]
        self.equations = EQUATIONS[seed % len(EQUATIONS)]
        self.physics = {"equations": self.equations, "viscosity": 0}
        self.fields = ["u"]
        if draw.random() < 0.4:
            self.physics["rotation"] = self.vector()
        if "mhd" in self.equations:
            self.fields.append("b")
            self.physics["resistivity"] = 0
            if draw.random() < 0.4:
                self.physics["mean_field"] = self.vector()
        if self.equations == "hall-mhd":
            self.physics["hall_length"] = draw.uniform(0.02, 0.2)
        if self.equations == "boussinesq":
            self.fields.append("theta")
            self.physics |= {"diffusivity": 0, "stratification": draw.uniform(0.5, 4)}
        self.scalars = {name: {"diffusivity": 0} for name in ["dye", "salt"][: draw.randint(0, 2)]}
        self.fields += self.scalars

        p = draw.randint(1, min(self.n[2], 3))
        q = draw.randint(1, 4 // p)
        self.ranks = p * q
        self.run = {"device": "cpu", "ranks": [p, q], "exchange": draw.choice(["direct", "staged"])}
        self.dealias = DEALIASING[seed % len(DEALIASING)]
        self.scheme = draw.choice(["rk4", "etdrk4"] + ["rk3"] * (self.dealias != "phase-shift"))

    def vector(self):
        return [self.random.uniform(-1, 1) for _ in range(3)]

    def write(self, time, **tables):
        write_deck(
            self.n,
            grid={"n": self.n, "length": self.length, "dealias": self.dealias},
            physics=self.physics,
            scalars=self.scalars,
            initial={
                name: random_field(peak=3, seed=self.random.randrange(99)) for name in self.fields
            },
            time={"scheme": self.scheme, **time},
            run=self.run,
            **tables,
        )

    def invariants(self, rows):
        energy = (
            rows["kinetic_energy"]
            + rows.get("magnetic_energy", 0)
            + rows.get("potential_energy", 0)
        )
        kept = {"energy": energy} | {name: rows[f"{name}_energy"] for name in self.scalars}
        rotates = "rotation" in self.physics
        if self.equations == "navier-stokes":
            kept["helicity"] = rows["helicity"]
        if self.equations == "mhd" and not rotates:
            kept["cross helicity"] = rows["cross_helicity"]
        if "mhd" in self.equations and "mean_field" not in self.physics:
            kept["magnetic helicity"] = rows["magnetic_helicity"]
        return kept
