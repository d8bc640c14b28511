// Log sends a command's messages to the terminal and to the run's log file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "core/format.hpp"
#include "io/file/growing_file.hpp"

namespace whorl {

/// Any rank may call these functions, but only the root prints. Lines are also written to a file
/// once `keep_in` has named one.
class Log {
 public:
  /// Receives each line on the root, with its newline. It must not throw.
  using Listener = std::function<void(const std::string&)>;

  /// A quiet log prints nothing, but still writes its file and tells its listener.
  explicit Log(bool is_root, bool is_quiet = false, Listener listener = {})
      : is_root_(is_root), is_quiet_(is_quiet), listener_(std::move(listener)) {}

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    show(fmt::format(format, std::forward<Args>(args)...) + "\n");
  }

  /// Prints text on the terminal only.
  void aside(const std::string& text) const;
  /// Writes text to the file only. It is for messages that reach the terminal in another way.
  void record(const std::string& text);

  /// Starts copying the log to a file, beginning with the lines so far. If the user deletes or
  /// replaces the file, later lines go to the file that then has its name.
  void keep_in(const Path& path);

  /// Syncs the file, and throws Failure if any line could not be written. The other functions do
  /// not throw on a failed write, because only the root would throw, and the other ranks would
  /// hang.
  void sync();

 private:
  void show(const std::string& text);

  bool is_root_;
  bool is_quiet_;
  Listener listener_;
  Path path_;
  std::optional<GrowingFile> file_;
  std::string first_line_;  ///< starts every log file, and shows that whorl wrote it
  std::string unwritten_;
  std::string failure_;
};

}  // namespace whorl
