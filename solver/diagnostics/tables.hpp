// Declares the functions that compute the tables of Diagnostics. They are defined in spectra.cpp,
// distributions.cpp, structure_functions.cpp, profiles.cpp, shell_transfer.cpp and
// formula_diagnostics.cpp.
#pragma once

#include "solver/diagnostics/context.hpp"

namespace whorl {

template <class Real>
Columns spectra(DiagnosticsContext<Real>& context, double time);

template <class Real>
Columns statistics(DiagnosticsContext<Real>& context);

template <class Real>
Columns pdfs(DiagnosticsContext<Real>& context, int bins);

template <class Real>
Columns structure_functions(DiagnosticsContext<Real>& context);

template <class Real>
Columns profiles(DiagnosticsContext<Real>& context);

template <class Real>
Columns shell_transfer(DiagnosticsContext<Real>& context, const Diagnostic& diagnostic);

template <class Real>
std::unique_ptr<FormulaDiagnostics> make_formula_diagnostics(
    DiagnosticsContext<Real>& context, std::shared_ptr<const DiagnosticPlan> plan);

}  // namespace whorl
