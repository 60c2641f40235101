#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/compiler/support/failure.hpp"

/// Processes and files.
namespace sluice::compiler {

using Arguments = std::vector<std::string>;

inline Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string read_file(const std::filesystem::path& file);
void write_file(const std::filesystem::path& file, std::string_view content);
std::optional<std::string> environment(const char* name);
/// As the shell would find it.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// A folder that is removed with all it holds, also when the process is interrupted.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// A path that no other call gives, in this process or its children.
  std::filesystem::path file(std::string_view suffix);

 private:
  std::filesystem::path path_;
  int files_ = 0;
};

/// Work in a process of its own, where a crash harms nothing.
class Child {
 public:
  /// Standard error goes to `log`, if there is one. A Failure from `work` is printed there.
  explicit Child(const std::function<void()>& work, const std::filesystem::path& log = {});
  Child(Child&& other) noexcept;
  ~Child();

  /// Whether the work ended normally.
  bool succeeded();

 private:
  pid_t id_;
};

/// Replaces this process.
[[noreturn]] void become(const Arguments& command);
/// Whether the command ran and succeeded. Its standard error goes to `log`, if there is one.
bool run(const Arguments& command, const std::filesystem::path& log = {});
/// The text of a response file that stands for `arguments`.
std::string quote(const Arguments& arguments);

}  // namespace sluice::compiler
