#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace fs = std::filesystem;
using Json = nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Quotes, a backslash, an entity, markup, a format field, a template and non-ASCII.
inline const std::string awkward_name =
    R"(a"b\N &lt; </script><img src=x onerror=alert(1)> {0} v<int, 2> żółw)";

inline std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// With each run of spaces and line breaks as one space.
inline std::string in_one_line(const std::string& text) {
  std::string line;
  std::istringstream words(text);
  for (std::string word; words >> word;) line += word + ' ';
  return line;
}

/// Runs shell commands in a folder of its own, with the built programs on the path and their libraries in
/// $LIB.
class InScratchFolder : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out, err;
  };

  InScratchFolder() {
    std::string name = (fs::temp_directory_path() / "sluice trace XXXXXX").string();
    folder_ = mkdtemp(name.data());
    setenv("SCRATCH", folder_.c_str(), 1);
    setenv("BIN", SLUICE_BUILD_DIR "/bin", 1);
    setenv("LIB", SLUICE_BUILD_DIR "/lib", 1);
    setenv("AWKWARD", awkward_name.c_str(), 1);
  }
  ~InScratchFolder() override { fs::remove_all(folder_); }

  Result run(const std::string& command) const {
    const std::string line = R"(cd "$SCRATCH" && PATH="$BIN:$PATH" && { )" + command + "; } >.out 2>.err";
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): the tests' own text
    return {WEXITSTATUS(status), read(".out"), read(".err")};
  }

  /// Its standard output.
  std::string succeed(const std::string& command) const {
    const Result result = run(command);
    EXPECT_EQ(result.status, 0) << command << "\n" << result.err;
    return result.out;
  }

  bool has_program(const std::string& name) const { return run("command -v " + name).status == 0; }
  bool has_opencl() const { return run("sluice-ls").out.find("[opencl:") != std::string::npos; }

  std::string read(const std::string& name) const {
    std::ostringstream content;
    content << std::ifstream(folder_ / name).rdbuf();
    return content.str();
  }

  void write(const std::string& name, const std::string& content) const {
    std::ofstream(folder_ / name) << content;
  }

  std::vector<std::string> files(const std::string& subfolder = "") const {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder_ / subfolder)) {
      const std::string name = entry.path().filename();
      if (!name.starts_with('.')) names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
  }

  /// A trace's events of one phase and, if it is given, one category.
  std::vector<Json> events(const std::string& name, const char* phase, const char* category = nullptr) const {
    const Json trace = Json::parse(read(name));
    std::vector<Json> found;
    for (const Json& event : trace.at("traceEvents")) {
      if (event.at("ph") == phase && (!category || event.at("cat") == category)) found.push_back(event);
    }
    return found;
  }

 private:
  fs::path folder_;
};

#define REQUIRE_OPENCL() \
  if (!has_opencl()) GTEST_SKIP() << "there is no OpenCL device"
#define REQUIRE_PROGRAM(name) \
  if (!has_program(name)) GTEST_SKIP() << (name) << " is not installed"
