import re
import shutil

import h5py
import numpy as np
import pytest

from harness import checkpoints, modes, refusal, relative_error, to_points, whorl


def result_of(name, *overrides):
    timing = ("time.steps=", "time.end=0.2", "time.dt=0.02")
    whorl("run", "a.toml", *timing, *overrides, f"output.directory={name}")
    return checkpoints(name)[-1]


def l2_error(shown):
    return float(re.search(r"^u +(\S+)", shown.stdout, re.MULTILINE)[1])


def edited(source, edit):
    shutil.copy(source, "edited.h5")
    with h5py.File("edited.h5", "r+") as file:
        edit(file)
    return "edited.h5"


def test_round_off_is_the_same_even_in_a_component_that_is_zero():
    plane = ("grid.length=2*pi", "time.end=0")
    a = result_of("a", *plane, 'initial.u={kind="taylor-green"}')
    field = '["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", "1e-17*sin(x)"]'
    b = result_of("b", *plane, f'initial.u={{kind="formula", value={field}}}')
    assert 0 < l2_error(whorl("compare", a, b, ranks=2)) < 1e-15


def test_the_error_is_that_of_real_space_also_between_resolutions():
    a, b = result_of("a"), result_of("b", "grid.n=[10,20,12]")
    first, second = (to_points(modes(path), (16, 20, 12)) for path in (a, b))
    expected = min(relative_error(first, second), relative_error(second, first))
    assert l2_error(whorl("compare", a, b, status=1)) == pytest.approx(expected, rel=5e-3)
    whorl("compare", a, b, "--rtol", 1.01 * expected)
    whorl("compare", b, a, "--rtol", 0.99 * expected, status=1)


def test_the_largest_error_is_located():
    def nudge(file):
        file["spectral/uy"][-2, 3, 4] += 1e-3

    a = result_of("a")
    shown = whorl("compare", a, edited(a, nudge), status=1).stdout
    assert f"{1e-3 / np.abs(modes(a)).max():.2e}  uy at mode (4, 3, -2)" in shown


def test_particles_are_compared_one_by_one():
    a = result_of("a", "particles.p={count=50,response_time=0.1}", "particles.q.count=3")
    b = result_of("b", "particles.p={count=50,response_time=0.11}")
    pieces = {"WHORL_PIECE_BYTES": "256"}
    shown = whorl("compare", a, b, ranks=2, env=pieces, status=1).stdout
    for name in ("position", "velocity"):
        with h5py.File(a) as one, h5py.File(b) as other:
            first, second = (file[f"particles/p/{name}"][()] for file in (one, other))
        error = min(relative_error(first, second), relative_error(second, first))
        number, axis = divmod(np.argmax(np.abs(first - second)), 3)
        assert re.search(rf"p.{name} +{error:.2e} .* {'xyz'[axis]} at particle \({number}\)", shown)
    assert "particles.q is left out" in shown
    assert "p.position" not in whorl("compare", a, b, "--field", "u").stdout


def test_single_precision_has_its_own_tolerance():
    a, b = result_of("a"), result_of("b", "run.precision=single")
    assert "tolerance of 0.0001" in whorl("compare", a, b).stdout
    whorl("compare", a, b, "--rtol", 1e-11, status=1)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_field_that_is_not_finite_does_not_even_equal_itself(value):
    def spoil(file):
        file["spectral/uz"][0, 1, 1] = value

    spoilt = edited(result_of("a"), spoil)
    assert "not finite" in whorl("compare", spoilt, spoilt, "--rtol", "inf", status=1).stdout


def test_another_time_is_different():
    a = result_of("a")
    later = edited(a, lambda file: file.attrs.modify("time", 0.21))
    assert "the times differ" in whorl("compare", a, later, "--rtol", 1, status=1).stdout


def test_what_cannot_be_compared_is_told_apart_from_what_differs():
    a = result_of("a")
    assert "No such file" in refusal("compare", a, "nothing.h5")
    assert "not an HDF5 file" in refusal("compare", a, "a.toml")
    assert "boxes differ" in refusal("compare", a, result_of("b", "grid.length=3"))
    assert "[ux uy]" in refusal("compare", a, edited(a, lambda file: file.pop("spectral/uz")))
    unsound = edited(a, lambda file: file["spectral/ux"].attrs.modify("checksum", 1))
    assert "checksum" in refusal("compare", a, unsound)
    assert "at least 0" in refusal("compare", a, a, "--rtol", "nan")


def test_real_fields_are_compared_point_by_point():
    def save(name, values):
        with h5py.File(name, "w") as file:
            file["theta"] = values
        return name

    values = np.ones((2, 3, 4))
    whorl("compare", save("a.h5", values), "a.h5")
    values[1, 0, 3] = 2
    shown = whorl("compare", "a.h5", save("b.h5", values), status=1).stdout
    assert f"{27**-0.5:.2e}    5.00e-01  theta at point (3, 0, 1)" in shown
    assert "4 x 3 x 2 points in one" in refusal("compare", "a.h5", save("c.h5", values.T))
    assert "is a checkpoint" in refusal("compare", "a.h5", result_of("a"))
    assert "neither holds a field" in refusal("compare", save("d.h5", [1]), "d.h5")
