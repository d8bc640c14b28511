// Calls NVRTC on the sources that are embedded in the binary.
#include "solver/cuda/compiler.hpp"

#include <algorithm>
#include <string_view>

#include "core/handle.hpp"
#include "solver/cuda/check.hpp"
#include "solver/cuda/sources.hpp"

namespace whorl::cuda {
namespace {

void destroy_program(nvrtcProgram program) { nvrtcDestroyProgram(&program); }

using Unit = Handle<nvrtcProgram, destroy_program>;

/// Creates a translation unit that includes every embedded header, since the functor may be defined
/// in any of them, and then the program's own source and file.
Unit create_unit(const Program& program) {
  std::string includes;
  std::vector<const char*> paths;
  std::vector<const char*> texts;
  for (const Source& source : embedded_sources()) {
    paths.push_back(source.path);
    texts.push_back(source.text);
    if (std::string_view(source.path).ends_with(".hpp")) {
      includes += fmt::format("#include \"{}\"\n", source.path);
    }
  }
  includes += fmt::format("{}#include \"solver/cuda/device/{}\"\n", program.source, program.file);

  nvrtcProgram unit = nullptr;
  check(nvrtcCreateProgram(&unit, includes.c_str(), "whorl.cu", static_cast<int>(paths.size()),
                           texts.data(), paths.data()),
        "nvrtcCreateProgram");
  return Unit(unit);
}

template <class GetSize, class Get>
Image output(const Unit& unit, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(unit.get(), &size), "sizing NVRTC's output");
  Image image(size);
  check(get(unit.get(), image.data()), "reading NVRTC's output");
  return image;
}

}  // namespace

std::vector<int> known_architectures() {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> architectures(count);
  check(nvrtcGetSupportedArchs(architectures.data()), "nvrtcGetSupportedArchs");
  return architectures;
}

Image compile(const Program& program, int architecture) {
  // For a GPU that is newer than the toolkit, emit PTX and let the driver finish compiling it.
  int target = 0;
  for (const int known : known_architectures()) {
    if (known <= architecture) target = known;
  }
  const bool native = target == architecture && !program.is_callback;

  std::vector<std::string> options{"-std=c++20", "-default-device",
                                   fmt::format("-arch={}_{}", native ? "sm" : "compute", target)};
  if (program.is_callback) options.insert(options.end(), {"-dlto", "-rdc=true"});
  if (!program.may_spill) {
    options.insert(options.end(), {"-Xptxas=--warn-on-spills", "-Xptxas=--warning-as-error"});
  }
  for (const std::string& macro : program.macros) options.push_back("-D" + macro);
  std::vector<const char*> arguments(options.size());
  std::ranges::transform(options, arguments.begin(), &std::string::c_str);

  const Unit unit = create_unit(program);
  if (nvrtcCompileProgram(unit.get(), static_cast<int>(arguments.size()), arguments.data()) !=
      NVRTC_SUCCESS) {
    const Image log = output(unit, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    throw Failure("NVRTC cannot compile {}:\n{}", program.file, log.data());
  }
  if (program.is_callback) return output(unit, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
  if (native) return output(unit, nvrtcGetCUBINSize, nvrtcGetCUBIN);
  return output(unit, nvrtcGetPTXSize, nvrtcGetPTX);
}

}  // namespace whorl::cuda
