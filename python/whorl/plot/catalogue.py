"""Lists the panels by name, in the order in which the page shows them."""

from functools import partial

from whorl.plot import history, spectra
from whorl.plot.diagnostics import diagnostic
from whorl.plot.dispersion import dispersion
from whorl.plot.panel import Content, Panel
from whorl.plot.pdfs import pdfs
from whorl.plot.picture import picture

BUILT_IN: dict[str, Panel] = {
    "energy": history.energy,
    "dissipation": history.dissipation,
    "budget": history.budget,
    "spectra": spectra.energy,
    "compensated": spectra.compensated,
    "flux": spectra.flux,
    "resolution": history.small_scales,
    "pdfs": pdfs,
    "dispersion": dispersion,
    "slice": picture,
}


def diagnostic_panels(content: Content) -> dict[str, Panel]:
    """Returns a panel for each diagnostic that any of the runs has."""
    names = (name for subject in content.subjects for name in subject.run.diagnostics)
    return {name: partial(diagnostic, name) for name in names}
