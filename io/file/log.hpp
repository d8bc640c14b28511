#pragma once

#include <optional>
#include <string>
#include <utility>

#include "core/format.hpp"
#include "io/file/growing_file.hpp"

namespace whorl {

/// What a command tells the user: on the terminal, and in a file once there is one. Every rank may
/// write to it, and only the root is heard.
class Log {
 public:
  explicit Log(bool is_root) : is_root_(is_root) {}

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    show(fmt::format(format, std::forward<Args>(args)...) + "\n");
  }

  /// For the terminal alone.
  void aside(const std::string& text) const;
  /// For the file alone, because the terminal learns of it another way.
  void record(const std::string& text);

  /// From now on the file gets all that is said, and first what has been said so far. If the user
  /// deletes or replaces it, later lines go to the file that then has its name.
  void keep_in(const Path& path);

  /// Throws Failure if any of it could not be written. Writing itself never throws, since the root
  /// would be alone in that.
  void sync();

 private:
  void show(const std::string& text);

  bool is_root_;
  Path path_;
  std::optional<GrowingFile> file_;
  std::string first_line_;  ///< every log begins with it, which shows that whorl wrote the file
  std::string unwritten_;
  std::string failure_;
};

}  // namespace whorl
