"""Every column of every table, against numpy on a snapshot of the same step."""

import numpy as np

from flows import formula, random_field, write_deck
from harness import table, whorl
from recorded import BINS, POINTS, assert_same, every
from reference import prefix


def test_spectra_are_those_of_the_snapshot(recording):
    expected = recording.flow.spectra(recording.series["time"])
    assert_same(recording.last("spectra"), expected, recording.tolerance)


def test_advection_moves_energy_between_shells_and_makes_none(recording):
    spectra = recording.last("spectra")
    conserved = [prefix(name) for name in recording.names]
    conserved.append("helicity_" if recording.flow.n[2] > 1 else "enstrophy_")
    for stem in conserved:
        transfer, flux = spectra[stem + "transfer"], spectra[stem + "flux"]
        assert abs(flux).max() > 1e-3
        assert abs(transfer.sum()) < recording.tolerance * abs(transfer).sum()
        assert abs(flux[-1]) < recording.tolerance * abs(transfer).sum()


def test_spectra_sum_to_the_box_means_of_the_series(recording):
    sums = {key: part.sum() * recording.flow.dk for key, part in recording.last("spectra").items()}
    totals = {key: recording.series[key] for key in sums if key in recording.series}
    assert {"kinetic_energy", "enstrophy", "helicity", "dissipation", "drag"} <= totals.keys()
    for stem in map(prefix, recording.names):
        in_series = stem.removeprefix("kinetic_")
        totals[stem + "energy_perp"] = totals[stem + "energy_z"] = totals[stem + "energy"]
        totals[stem + "injection"] = recording.series[in_series + "injection"]
        if len(recording.names) > 1:
            totals[stem + "conversion"] = recording.series[in_series + "exchange"]
    assert_same({key: sums[key] for key in totals}, totals, recording.tolerance)


def test_the_exchange_of_the_series_is_the_work_of_the_coupling(recording):
    flow, expected = recording.flow, {}
    for name, f in flow.fields.items():
        column = prefix(name).removeprefix("kinetic_") + "exchange"
        expected[column] = (f * flow.coupling(name)).sum(axis=0).mean()
    found = {column: recording.series.get(column, 0) for column in expected}
    assert_same(found, expected, recording.tolerance)


def test_spectra_sum_to_the_energy_in_real_space(recording):
    spectra, fields = recording.last("spectra"), recording.flow.fields
    sums = {name: spectra[prefix(name) + "energy"].sum() * recording.flow.dk for name in fields}
    energies = {name: (f * f).sum(axis=0).mean() / 2 for name, f in fields.items()}
    assert_same(sums, energies, recording.tolerance)


def test_statistics_are_those_of_the_snapshot(recording):
    assert_same(recording.last("statistics"), recording.flow.statistics(), recording.tolerance)


def test_pdfs_are_histograms_of_the_snapshot(recording):
    pdfs, quantities = recording.last("pdfs"), recording.flow.quantities()
    assert list(pdfs.pop("bin")) == list(range(BINS))
    centres = {}
    for name, f in quantities.items():
        edges = np.linspace(f.min(), f.max(), BINS + 1)
        centres[name] = (edges[1:] + edges[:-1]) / 2
        density = pdfs.pop(name + "_density")
        if np.ptp(f) == 0:
            assert np.isnan(density).all(), name
            continue
        counts = density * (edges[1] - edges[0]) * f.size
        assert abs(counts - np.rint(counts)).max() < recording.tolerance * f.size, name

        # A value within round-off of an edge may fall on either side of it.
        below, margin = np.rint(counts).cumsum(), recording.tolerance * np.ptp(f)
        least, most = np.searchsorted(np.sort(f, None), [edges[1:] - margin, edges[1:] + margin])
        assert ((least <= below) & (below <= most)).all(), name
        assert below[-1] == f.size, name
    assert_same(pdfs, centres, recording.tolerance)


def test_structure_functions_are_those_of_the_snapshot(recording):
    flow, functions = recording.flow, recording.last("structure_functions")
    cells = np.rint(functions["r"] / flow.length[0] * flow.n[0]).astype(int)
    assert_same(functions, flow.structure_functions(cells), recording.tolerance)


def test_separations_come_four_to_an_octave_up_to_half_the_box():
    whorl("run", "a.toml", "grid.n=[512,4,4]", "time.steps=0", *every(1, ["structure_functions"]))
    cells = table("structure_functions")["r"] * 512 / 6
    assert list(cells[:4]) == [1, 2, 3, 4]
    assert cells[-1] == 256
    assert (np.diff(cells) >= 1).all()
    assert [((low < cells) & (cells <= 2 * low)).sum() for low in (16, 32, 64, 128)] == [4] * 4


def test_profiles_are_those_of_the_snapshot(recording):
    assert_same(recording.last("profiles"), recording.flow.profiles(), recording.tolerance)


def test_probes_sum_the_fourier_series_off_the_grid_and_outside_the_box(recording):
    assert_same(recording.last("probes"), recording.flow.probes(POINTS), recording.tolerance)


def test_a_large_mean_does_not_drown_the_moments_about_it():
    write_deck(
        [16, 8, 8],
        scalars={"dye": {"diffusivity": 0}},
        initial={"u": formula([0, 0, "1e4 + sin(x)"]), "dye": formula("1e4 + 2*sin(x)")},
    )
    whorl("run", "a.toml", *every(1, ["statistics", "profiles"]))
    columns = table("statistics") | table("profiles")
    expected = {"dye_std": 2**0.5, "dye_skewness": 0, "dye_flatness": 1.5}
    expected |= {"dye_variance": np.full(8, 2), "dye_flux": np.ones(8)}
    assert_same({key: columns[key] for key in expected}, expected, 1e-10)


def test_a_white_force_is_left_out_of_the_spectrum_of_injection_and_a_correlated_one_is_not():
    band = {"kind": "stochastic", "power": 0.5, "band": [1, 2.4]}
    write_deck(
        12,
        scalars={"dye": {"diffusivity": 0}},
        initial={"u": random_field(), "dye": random_field()},
        forcing={"u": band | {"correlation_time": 0.5}, "dye": band | {"correlation_time": 0}},
        time={"steps": 3},
    )
    whorl("run", "a.toml", *every("1 step", ["spectra"]))
    spectra, series = table("spectra"), table("series")
    injection = spectra["kinetic_injection"].reshape(4, -1)
    assert_same({"sum": injection.sum(axis=1)}, {"sum": series["injection"]}, 1e-12)
    assert list(np.flatnonzero(injection[-1])) == [1, 2]
    assert series["dye_injection"][-1] != 0
    assert not spectra["dye_injection"].any()
