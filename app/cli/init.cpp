// This file is the command `whorl init`, which lists the example decks, or copies one of them.
#include <algorithm>
#include <map>
#include <sstream>

#include "app/cli/commands.hpp"
#include "app/cli/installation.hpp"
#include "core/text.hpp"
#include "io/deck/limits.hpp"
#include "io/file/text_file.hpp"

namespace whorl {
namespace {

/// The contents of files, by their names.
using Texts = std::map<Path, std::string>;

Texts read_examples() {
  const std::optional<Path> folder = shipped_folder("inputs");
  if (!folder) {
    throw Failure("the example decks are missing; they belong in share/whorl/inputs, beside bin/");
  }
  Texts texts;
  for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
    const Path name = entry.path().filename();
    if (name.extension() != ".toml" && name.extension() != ".txt") continue;
    texts[name] = read_text_file(entry.path(), "an example", deck_limits::mebibytes);
  }
  return texts;
}

/// Returns the first clause of the comment with which a deck begins.
std::string summary_of(const std::string& deck) {
  std::string comment;
  std::istringstream lines(deck);
  for (std::string line; std::getline(lines, line) && line.starts_with("# ");) {
    comment += line.substr(2) + " ";
  }
  const std::size_t end = std::min(
      {comment.find(". "), comment.find(": "), comment.find(" ("), comment.find(", with ")});
  return comment.substr(0, end);
}

void list_examples(Log& log, const Texts& examples) {
  for (const auto& [name, text] : examples) {
    if (name.extension() == ".toml") log.line("{:<26}{}", name.stem().string(), summary_of(text));
  }
  log.line("\n`whorl init NAME` copies one of these decks into the working directory.");
}

/// Returns a deck, and the tables that it names.
Texts files_of_example(const Texts& examples, const Path& deck) {
  if (!examples.contains(deck)) {
    std::vector<std::string> names;
    for (const auto& [name, text] : examples) {
      if (name.extension() == ".toml") names.push_back(name.stem().string());
    }
    throw BadInput("there is no example {:.80}; choose {}", deck.string(), listed(names, "or"));
  }
  Texts files;
  for (const auto& [name, text] : examples) {
    if (name == deck || examples.at(deck).find('"' + name.string() + '"') != std::string::npos) {
      files[name] = text;
    }
  }
  return files;
}

void copy_example(Log& log, const Texts& examples, const std::string& wanted) {
  const Path deck = wanted.ends_with(".toml") ? wanted : wanted + ".toml";
  Texts files = files_of_example(examples, deck);
  std::erase_if(files, [&](const auto& file) {
    const auto& [name, text] = file;
    if (!std::filesystem::exists(std::filesystem::symlink_status(name))) return false;
    if (std::filesystem::is_regular_file(name) && read_start(name, text.size() + 1) == text) {
      return true;
    }
    throw BadInput("{} is here already, and differs from the example; move it away first",
                   name.string());
  });
  for (const auto& [name, text] : files) {
    replace_file(name, text);
    log.line("wrote {}", name.string());
  }
  log.line("`whorl check {0}` says what it needs, and `whorl run {0}` runs it.", deck.string());
}

}  // namespace

Exit init(Job& job, const InitOptions& options) {
  job.ranks.on_root([&] {
    const Texts examples = read_examples();
    options.name ? copy_example(job.log, examples, *options.name)
                 : list_examples(job.log, examples);
  });
  return Exit::done;
}

}  // namespace whorl
