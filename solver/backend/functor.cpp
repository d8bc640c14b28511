// Recovers the C++ name of a functor's type, which NVRTC needs to compile the functor.
#include "solver/backend/functor.hpp"

#include <cxxabi.h>

#include <cstdlib>

#include "core/error.hpp"
#include "core/handle.hpp"

namespace whorl {
namespace {

void free_text(char* text) { std::free(text); }  // NOLINT(*-no-malloc): the demangler's contract

}  // namespace

std::string Functor::type_name() const {
  if (generated_) return generated_->type_name;
  int status = 0;
  const Handle<char*, free_text> name(
      abi::__cxa_demangle(type_->name(), nullptr, nullptr, &status));
  if (status != 0) throw Failure("cannot spell the type {}", type_->name());
  return name.get();
}

}  // namespace whorl
