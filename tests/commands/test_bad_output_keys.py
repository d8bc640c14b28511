"""A mistake in the keys of an output, or a name that would clash in one, is refused."""

import pytest

from harness import refusal, table, whorl
from recorded import OUTPUTS, TABLES, arrays, every, files

MISTAKES = {
    "time.align": ["0", "-1", "nan", "inf", "often"],
    "output.pdfs.bins": ["0", "2.5", "16385"],
    "output.probes.points": [
        "[]",
        "[[1,2]]",
        "[[1,2,3],4]",
        "[[1,2,nan]]",
        "[[1,2,x]]",
        "[" + "[0,0,0]," * 1025 + "]",
    ],
    "output.slices.axis": ["w", "2"],
    "output.slices.at": ["inf", "middle", "[1,2]"],
    **{f"output.{name}.every": ["0", "-1", "0 steps", "1.5 steps", "3 weeks"] for name in OUTPUTS},
    **{
        f"output.{name}.{key}": values
        for name in ("snapshots", "slices")
        for key, values in {
            "fields": ["[]", "[b]", "[u,current]", "[ux]", "[1]"],
            "precision": ["half", "32"],
            "n": ["0", "[8,8]", "[8,-8,8]", "4.5"],
        }.items()
    },
}


@pytest.mark.parametrize("index", range(6))
def test_each_bad_value_is_refused_under_its_key(index):
    chosen = {key: values[index] for key, values in MISTAKES.items() if index < len(values)}
    message = refusal("run", "a.toml", *(f"{key}={value}" for key, value in chosen.items()))
    assert [key for key in chosen if f"{key} must" not in message] == []


@pytest.mark.parametrize(
    ("override", "complaint"),
    [
        ("output.probes.every=1", "output.probes.points"),
        ("output.spectrum.every=1", "did you mean output.spectra"),
        ("output.snapshots.axis=z", "unknown key output.snapshots.axis"),
        ("output.snapshots.fields=[theta]", "but u, vorticity, pressure, q and dissipation"),
    ],
)
def test_the_message_says_what_would_do(override, complaint):
    assert complaint in refusal("run", "a.toml", override)


def test_spectra_of_too_many_shells_are_refused():
    thin = ("run", "a.toml", "grid.length=[1e7,1,1]", "time.steps=0")
    assert "million shells" in refusal(*thin, "output.spectra.every=1")


def scalars(names):
    return [f"scalars.{name}.diffusivity=0" for name in names]


def test_a_scalar_cannot_take_a_name_that_an_output_uses():
    names = "step time bin probe x z deck q pressure dissipation vorticity_x current_magnitude"
    names += " u_magnitude dux_dy kinetic enstrophy helicity ux_flux uz_variance q_density"
    names += " dye_flux dye_variance dye_density"
    message = refusal("run", "a.toml", *scalars(["dye", *names.split()]))
    assert [name for name in names.split() if f"cannot be called {name}:" not in message] == []
    assert "cannot be called dye:" not in message


@pytest.mark.parametrize("output", ["snapshots", "slices"])
def test_a_definition_in_a_sequence_cannot_take_the_name_of_a_coordinate(output):
    keys = ("run", "a.toml", "time.steps=0", f"output.{output}={{every=1,fields=['time','step']}}")
    message = refusal(*keys, "define={time='ux',step='ux + i * uy'}")
    for name in ("time", "step"):
        assert f"output.{output}.fields cannot hold a field called {name}," in message
    whorl(*keys, "define={time='u',step='2 * u'}")
    assert {"time_x", "step_z"} <= set(arrays(files(output)[0]))


def test_scalars_with_names_close_to_those_of_columns_keep_their_own():
    names = ["k", "r", "modes", "dt", "skewness", "drag", "cross", "Q", "c", "c_energy", "c_min"]
    names += ["c_increment", "longitudinal", "cx", "cy", "cz"]
    values = [f'initial.{name}={{kind="formula", value={i}}}' for i, name in enumerate(names, 1)]
    whorl("run", "a.toml", "time.steps=0", *scalars(names), *values, *every(1))
    tables = {name: table(name) for name in ("series", *TABLES)}
    snapshot = arrays(files("snapshots")[0])
    for i, name in enumerate(names, 1):
        found = [tables[key][name][0] for key in ("pdfs", "profiles", "probes")]
        found += [tables["statistics"][f"{name}_mean"][0], snapshot[name][0, 0, 0]]
        assert found == pytest.approx([i] * 5, rel=1e-13), name
        assert tables["series"][f"{name}_energy"] == pytest.approx(i * i / 2, rel=1e-13)
