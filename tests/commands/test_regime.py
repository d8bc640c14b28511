"""The numbers that place a run in its regime, for single waves whose values are known exactly."""

import numpy as np
import pytest

from flows import formula, write_deck
from harness import series, whorl

# A mean flow and a wave with k = 2: E = 9/4, so U = sqrt(3/2), and L = 3 pi / 8.
FLOW = formula([5, 0, "3 * sin(2*x)"])
SPEED, LENGTH = np.sqrt(1.5), 3 * np.pi / 8
VISCOSITY = 0.1
DISSIPATION = VISCOSITY * 18
KOLMOGOROV = (VISCOSITY**3 / DISSIPATION) ** 0.25
K_MAX = 3


def new_columns(physics, initial, **tables):
    """The columns that follow `cfl`, in the first row."""
    physics = {"viscosity": VISCOSITY} | physics
    write_deck(10, physics=physics, initial={"u": FLOW} | initial, **tables)
    whorl("run", "a.toml", "--overwrite")
    row = {name: column[0] for name, column in series().items()}
    return dict(list(row.items())[list(row).index("cfl") + 1 :])


def smallest(prefix, scale):
    return {f"{prefix}_smallest_scale": scale, f"{prefix}_kmax_eta": K_MAX * scale}


def test_a_rotating_stratified_flow_with_scalars():
    physics = {"equations": "boussinesq", "diffusivity": 0.025, "stratification": 4}
    scalars = {"dye": {"diffusivity": 1.6}, "ink": {"diffusivity": 0}}
    found = new_columns(physics | {"rotation": [3, 0, 4]}, {}, scalars=scalars)
    expected = {
        "rossby": SPEED / (10 * LENGTH),
        "zeman_scale": np.sqrt(DISSIPATION / 1000),
        "froude": SPEED / (2 * LENGTH),
        "buoyancy_reynolds": 4.5,
        "ozmidov_scale": np.sqrt(DISSIPATION / 8),
        "theta_nusselt": 1,
        **smallest("theta", KOLMOGOROV / 2),  # Batchelor's, at a Prandtl number of 4
        **smallest("dye", KOLMOGOROV * 8),  # Obukhov and Corrsin's, at 1/16
        **smallest("ink", np.nan),
    }
    assert found == pytest.approx(expected, rel=1e-13, nan_ok=True)


def test_convection_has_a_nusselt_number_and_no_froude_number():
    """The flux <u_z theta> is 3, and conduction alone carries 0.1 * 2."""
    physics = {"equations": "boussinesq", "diffusivity": 0.1, "stratification": -2}
    found = new_columns(physics, {"theta": formula("2 * sin(2*x)")})
    assert found == pytest.approx({"theta_nusselt": 16, **smallest("theta", KOLMOGOROV)}, rel=1e-13)


def test_mhd_has_a_magnetic_reynolds_number_and_a_resistive_scale():
    """With <j^2> = 2 and a resistivity of 0.5, the magnetic dissipation is 1."""
    found = new_columns(
        {"equations": "mhd", "resistivity": 0.5}, {"b": formula(["2*cos(y)", 0, 0])}
    )
    expected = {"magnetic_reynolds": SPEED * LENGTH / 0.5, **smallest("magnetic", 0.125**0.25)}
    assert found == pytest.approx(expected, rel=1e-13)
    assert new_columns({}, {}) == {}
