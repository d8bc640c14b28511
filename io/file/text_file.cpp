// This file reads a user's text file, and refuses files that are clearly something else.
#include "io/file/text_file.hpp"

#include "core/error.hpp"

namespace whorl {

std::string read_text_file(const Path& path, const char* what, int most_mebibytes) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  const std::size_t largest = static_cast<std::size_t>(most_mebibytes) << 20U;
  std::string text;
  try {
    text = read_start(path, largest + 1);
  } catch (const Failure& failure) {
    throw BadInput("{}", failure.what());
  }
  if (text.starts_with("\x89HDF")) {
    throw BadInput(
        "{} is an HDF5 file, not {}; a checkpoint is for `whorl restart`, or for kind = \"file\"",
        path.string(), what);
  }
  if (text.size() > largest) {
    throw BadInput("{} is too large to be {}: the limit is {} MiB", path.string(), what,
                   most_mebibytes);
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw BadInput("{} is in UTF-16; save it as UTF-8", path.string());
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  std::string plain;
  for (auto at = text.find(no_break_space); at != std::string_view::npos;
       at = text.find(no_break_space)) {
    plain.append(text.substr(0, at)) += ' ';
    text.remove_prefix(at + no_break_space.size());
  }
  return plain.append(text);
}

}  // namespace whorl
