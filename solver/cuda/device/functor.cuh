// Every device program includes this header, which names the program's functor. programs.cpp
// defines these macros on NVRTC's command line:
//
//   WHORL_FUNCTOR  the functor's type
//   WHORL_LAYOUT   the numbers in its `layout`, if it has one
//   WHORL_EXTENT   the extent of the loop, or the shape of the lines
//
// cuFFT links a plan's load and store together, and each was compiled with its own macros. So
// whatever depends on a macro is in an unnamed namespace, or the linker would keep one definition
// for both.
#pragma once

namespace whorl {
namespace {

using Functor = WHORL_FUNCTOR;

/// Replaces the functor's layout with the same numbers as compile-time constants. Dividing by a
/// size that is known only at run time is slow.
inline Functor with_constants(Functor functor) {
#ifdef WHORL_LAYOUT
  functor.layout = Layout{WHORL_LAYOUT};
#endif
  return functor;
}

/// Picks a 32-bit offset where it is large enough, because 32-bit division is several times faster
/// than 64-bit.
template <bool Small>
struct OffsetType {
  using Type = unsigned long long;
};
template <>
struct OffsetType<true> {
  using Type = unsigned;
};
template <Index Count>
using Offset = typename OffsetType<(Count < (Index{1} << 31))>::Type;

}  // namespace
}  // namespace whorl
