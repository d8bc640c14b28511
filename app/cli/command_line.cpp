#include "app/cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include <functional>
#include <map>

#include "app/cli/commands.hpp"
#include "app/cli/signals.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

class CommandLine {
 public:
  explicit CommandLine(Job& job) : job_(job) {
    app_.set_version_flag("--version", fmt::format("whorl {}", version));
    app_.require_subcommand(0, 1);
    app_.footer(
        "KEY=VALUE overrides a key of the deck, as in grid.n=256, and KEY= removes one.\n"
        "Exit status: 0 done, 1 failure, 2 bad input, 3 blew up, 75 paused, 76 stopped.");
    add_init();
    add_run();
    add_restart();
    add_analyse();
    add_check();
    add_compare();
    add_regress();
    add_bench();
    add_info();
    add_keys();
  }

  Exit execute(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForVersion& request) {
      job_.log.line("{}", request.what());
      return Exit::done;
    } catch (const CLI::Success&) {
      job_.log.line("{}", trimmed(app_.help()));
      return Exit::done;
    } catch (const CLI::ParseError& error) {
      throw BadInput("{}\n\n{}", error.what(), trimmed(app_.help()));
    }
    if (app_.get_subcommands().empty()) {
      throw BadInput("name a command\n\n{}", trimmed(app_.help()));
    }
    const std::string& command = app_.get_subcommands().front()->get_name();
    // Only a run has a checkpoint to write first, so other commands let a signal end them at once.
    if (command != "run" && command != "restart") release_signals();
    return actions_.at(command)();
  }

 private:
  CLI::App& add(const std::string& name, const std::string& summary, std::function<Exit()> action) {
    actions_[name] = std::move(action);
    return *app_.add_subcommand(name, summary);
  }

  static void add_overrides(CLI::App& command, std::vector<std::string>& overrides) {
    command.add_option("overrides", overrides, "Keys to set, or with no value to remove")
        ->type_name("KEY=VALUE");
  }

  static void add_deck(CLI::App& command, DeckSource& deck) {
    command.add_option("deck", deck.path, "The input deck")->type_name("FILE")->required();
    add_overrides(command, deck.overrides);
  }

  /// Keeps an empty argument, which later versions of CLI11 would store as a missing one.
  static CLI::Option* add_optional_text(CLI::App& command, const std::string& name,
                                        std::optional<std::string>& text, const std::string& help) {
    return command.add_option_function<std::string>(
        name, [&text](const std::string& given) { text = given; }, help);
  }

  static void add_from(CLI::App& command, std::optional<std::string>& from) {
    add_optional_text(command, "--from", from,
                      "On the first start, take the fields and the time from another run")
        ->type_name("DIR|FILE");
  }

  void add_init() {
    CLI::App& command = add("init", "Copy an example deck here, or list the examples",
                            [&] { return init(job_, init_); });
    add_optional_text(command, "name", init_.name, "An example, such as taylor-green")
        ->type_name("NAME");
  }

  void add_run() {
    CLI::App& command = add("run", "Start a run from a deck", [&] { return run(job_, run_); });
    add_deck(command, run_.deck);
    auto* resume = command.add_flag("--resume", run_.start.resume, "Go on, if the run has begun");
    add_from(command, run_.start.from);
    command
        .add_flag("--overwrite", run_.start.overwrite, "Replace an earlier run in the directory")
        ->excludes(resume);
  }

  void add_restart() {
    CLI::App& command = add("restart", "Go on from a checkpoint, with its own deck",
                            [&] { return restart(job_, restart_); });
    command
        .add_option("source", restart_.source,
                    "A checkpoint, or a run's directory for its newest sound one")
        ->type_name("DIR|FILE")
        ->required();
    add_overrides(command, restart_.overrides);
    command.add_flag("--overwrite", restart_.start.overwrite,
                     "Remove later checkpoints, or the run in another output.directory");
  }

  void add_analyse() {
    CLI::App& command = add("analyse", "Write outputs for stored fields, and take no step",
                            [&] { return analyse(job_, analyse_); });
    command.alias("analyze");
    command
        .add_option("source", analyse_.source,
                    "A run's directory, a checkpoint, a snapshot, or another program's file")
        ->type_name("DIR|FILE")
        ->required();
    command
        .add_option("overrides", analyse_.overrides,
                    "Keys to set, such as output.spectra.every=1, which may follow a deck")
        ->type_name("[FILE] KEY=VALUE");
    command.add_flag("--overwrite", analyse_.overwrite, "Replace an earlier analysis");
  }

  void add_compare() {
    CLI::App& command = add("compare", "Compare two checkpoints, or two files of real fields",
                            [&] { return compare(job_, compare_); });
    command.add_option("a", compare_.a, "One file")->type_name("FILE")->required();
    command.add_option("b", compare_.b, "The other")->type_name("FILE")->required();
    command
        .add_option("keys", compare_.keys,
                    "Keys of kind = file, such as b.axes=zyxc; without a. or b., for each file "
                    "that is not whorl's")
        ->type_name("KEY=VALUE");
    add_optional_text(command, "--field", compare_.field,
                      "Compare only this field, such as u or theta")
        ->type_name("NAME");
    command.add_option(
        "--rtol", compare_.rtol,
        "The relative L2 error allowed: 1e-11, or 1e-4 if either is in single precision");
    command.footer(
        "A FILE may be a list of one for each component: [ux.npy,uy.npy,uz.npy].\n"
        "Exit status: 0 the same, 1 different, 2 not comparable.");
  }

  void add_regress() {
    CLI::App& command = add("regress", "Check this build against stored fields",
                            [&] { return regress(job_, regress_); });
    command
        .add_option("cases", regress_.cases,
                    "A directory with a folder for each case; by default whorl's own")
        ->type_name("DIR");
    add_overrides(command, regress_.overrides);
    command.add_flag("--update", regress_.update, "Rewrite the stored fields");
  }

  void add_check() {
    CLI::App& command =
        add("check", "Validate a deck, and show it in full with the memory and disk it needs",
            [&] { return check(job_, check_); });
    add_deck(command, check_.deck);
    add_from(command, check_.from);
    command.add_option("--ranks", check_.ranks, "Plan for this many ranks")
        ->check(CLI::Range(1, 1 << 30));
    command
        .add_option("--ranks-per-node", check_.ranks_per_node,
                    "And this many on a node; with --ranks, 4 if not given")
        ->check(CLI::Range(1, 1 << 30));
  }

  void add_bench() {
    CLI::App& command = add("bench", "Time each transform path beside a textbook solver",
                            [&] { return bench(job_, bench_); });
    command
        .add_option("overrides", bench_.arguments, "Keys to set, which may follow a deck to time")
        ->type_name("[FILE] KEY=VALUE");
    command.add_flag("--json", bench_.json, "Print JSON rather than a table");
  }

  void add_info() {
    CLI::App& command = add("info", "Describe the build and the devices found, or a file",
                            [&] { return info(job_, info_); });
    command.add_option("file", info_.file, "A checkpoint, a snapshot or a slice")
        ->type_name("FILE");
  }

  void add_keys() {
    CLI::App& command =
        add("keys", "List every key of the deck", [&] { return list_keys(job_, keys_); });
    auto* markdown = command.add_flag("--markdown", keys_.markdown, "As a page of the manual");
    command.add_flag("--schema", keys_.schema, "As a JSON Schema, for an editor")
        ->excludes(markdown);
  }

  Job& job_;
  CLI::App app_{"A pseudo-spectral solver for 3D periodic turbulence", "whorl"};
  std::map<std::string, std::function<Exit()>> actions_;
  InitOptions init_;
  RunOptions run_;
  RestartOptions restart_;
  AnalysisOptions analyse_;
  CheckOptions check_;
  CompareOptions compare_;
  RegressOptions regress_;
  BenchOptions bench_;
  InfoOptions info_;
  KeysOptions keys_;
};

}  // namespace

Exit execute(Job& job, int argc, char** argv) { return CommandLine(job).execute(argc, argv); }

}  // namespace whorl
