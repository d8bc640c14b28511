// This file writes the log, and reopens its file if the user has changed it.
#include "io/file/log.hpp"

#include <cstdio>

#include "core/error.hpp"

namespace whorl {

void Log::aside(const std::string& text) const {
  if (is_root_ && listener_) listener_(text);
  if (!is_root_ || is_quiet_) return;
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

void Log::show(const std::string& text) {
  aside(text);
  if (is_root_) record(text);
}

void Log::record(const std::string& text) {
  unwritten_ += text;
  if (!file_) return;
  try {
    if (file_->was_changed()) {
      file_ = GrowingFile(path_);
      if (file_->is_empty()) file_->append(first_line_);
    }
    file_->append(std::exchange(unwritten_, {}));
  } catch (const Failure& failure) {
    failure_ = failure.what();
  }
}

void Log::keep_in(const Path& path) {
  path_ = path;
  file_ = GrowingFile(path);
  first_line_ = unwritten_.substr(0, unwritten_.find('\n') + 1);
  // The newline separates this launch from the last, and ends a line that a killed run left open.
  if (!file_->is_empty()) unwritten_.insert(0, "\n");
  record("");
}

void Log::sync() {
  if (!failure_.empty()) throw Failure("{}", failure_);
  if (file_) file_->sync();
}

}  // namespace whorl
