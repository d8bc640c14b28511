"""`whorl keys --schema` passes every valid deck, and catches what an editor can."""

import json
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from harness import DECK, ROOT, refusal, whorl


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(whorl("keys", "--schema").stdout)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def test_the_decks_that_come_with_whorl_pass(validator):
    for folder in ("inputs", "regression", "tests/releases"):
        paths = sorted((ROOT / folder).rglob("*.toml"))
        assert paths
        for path in paths:
            validator.validate(tomllib.loads(path.read_text()))


def test_the_rarer_forms_of_values_pass(validator):
    deck = """
        parameters.Re = 100
        grid = { n = ["2 * 8", 12.0, 8], dealias = " Phase-Shift" }
        physics = { viscosity = "1 / Re", rotation = [0, "pi", 1.5] }
        scalars.ink.diffusivity = 0
        initial.ink = [{ kind = "formula", value = 1 }, { kind = "formula", value = "x" }]
        time = { steps = 1e3, align = "outputs" }
        diagnostics.a = { kind = "joint-pdf", of = "ux", with = "uy", bins = [4, 8], every = 1 }
        particles.dust = { positions = [[1, 2, 3]], statistics.every = "2 steps" }
    """
    Path("b.toml").write_text(deck)
    for text in (deck, whorl("check", "b.toml").stdout):
        validator.validate(tomllib.loads(text))


MISTAKES = [
    ("viscosity = 0.01", "viscosty = 0.01"),
    ("viscosity = 0.01", "viscosity = -1"),
    ("viscosity = 0.01", "viscosity = true"),
    ("[physics]", "[physic]"),
    ("[16, 13, 12]", "[16, 13]"),
    ("[16, 13, 12]", "16.5"),
    ("[16, 13, 12]", "[16, 13, 2000000]"),
    ("[6, 5, 4]", "0"),
    ('"abc"', '"abd"'),
    ("wavenumber", "wave_number"),
    ("series.every", "series.evry"),
]


def test_mistakes_that_the_program_refuses_are_caught(validator):
    validator.validate(tomllib.loads(DECK))
    for right, wrong in MISTAKES:
        deck = DECK.replace(right, wrong)
        Path("a.toml").write_text(deck)
        refusal("check", "a.toml")
        assert not validator.is_valid(tomllib.loads(deck)), wrong


def test_a_key_has_its_meaning_and_its_choices(validator):
    scheme = validator.schema["properties"]["time"]["properties"]["scheme"]
    assert 'default "auto"' in scheme["description"]
    assert '"enum": ["auto", "rk4", "rk3", "etdrk4"]' in json.dumps(scheme)


def test_the_bins_of_each_kind_have_their_own_default_and_limit(validator):
    text = json.dumps(validator.schema["properties"]["diagnostics"])
    assert "from 1 to 16384; default 256; with kind = pdf)" in text
    assert "for with]; from 1 to 1024; default 64; with kind = joint-pdf)" in text
