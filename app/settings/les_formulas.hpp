// This file declares the subgrid models of large-eddy simulation as formulas.
#pragma once

#include "app/settings/built_in_formulas.hpp"
#include "app/settings/les_settings.hpp"

namespace whorl {

/// Gives each of the written equations its subgrid term, and adds what those terms refer to.
void write_subgrid_model(WrittenEquations& written, const LesSettings& les, const Grid& grid);

/// Describes the model in a line, for `whorl check`.
std::string describe_subgrid_model(const LesSettings& les, const Grid& grid);

}  // namespace whorl
