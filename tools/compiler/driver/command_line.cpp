#include "tools/compiler/driver/command_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>

namespace sluice::compiler {
namespace {

constexpr std::string_view takes_next_word =
    "-o -x -D -U -I -L -l -B -T -u -z -e -MF -MT -MQ -MJ -include -include-pch -imacros -isystem "
    "-isystem-after "
    "-iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -ivfsoverlay -cxx-isystem "
    "--sysroot "
    "-target -rpath -mllvm --param --config --output --include --serialize-diagnostics -resource-dir -X*";

/// What builds for other implementations pass, and what means nothing here.
constexpr std::string_view ignored =
    "-fsycl -fsycl-* -fno-sycl-* -sycl-std=* -Xsycl-target-* -Xs* -ftarget-* -fno-target-* -fp-model=* "
    "--offload-new-driver --offload-compress -Wsycl-* -Wno-sycl-* -qopt-* -qno-opt-*";

/// clang's word for an option of Intel's compiler; any other word as it is.
std::string for_clang(const std::string& word) {
  static const std::map<std::string, std::string> words{{"-qopenmp", "-fopenmp"},
                                                        {"-fiopenmp", "-fopenmp"},
                                                        {"-qopenmp-simd", "-fopenmp-simd"},
                                                        {"-fiopenmp-simd", "-fopenmp-simd"},
                                                        {"-xHost", "-march=native"},
                                                        {"-xhost", "-march=native"},
                                                        {"-xHOST", "-march=native"},
                                                        {"-xCORE-AVX2", "-march=x86-64-v3"},
                                                        {"-xCORE-AVX512", "-march=x86-64-v4"}};
  const auto found = words.find(word);
  return found == words.end() ? word : found->second;
}

Arguments split_response(std::string_view text) {
  Arguments words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

void expand_into(Arguments& expanded, const Arguments& words, int depth) {
  for (const std::string& word : words) {
    if (word.starts_with('@') && std::filesystem::exists(word.substr(1))) {
      if (depth == 32) throw Failure(fmt::format("the response file {} includes itself", word.substr(1)));
      expand_into(expanded, split_response(read_file(word.substr(1))), depth + 1);
    } else {
      expanded.push_back(word);
    }
  }
}

bool is_cxx_source(const std::string& file, const std::string& language) {
  if (!language.empty()) return language == "c++";
  return matches(std::filesystem::path(file).extension().string(), ".cpp .cc .cxx .c++ .cp .C .CPP .CC .CXX");
}

}  // namespace

std::set<TargetId> parse_targets(std::string_view list, Architectures& cuda_architectures) {
  std::set<TargetId> targets;
  std::istringstream names{std::string(list)};
  for (std::string name; std::getline(names, name, ',');) {
    if (name == "none") continue;
    targets.insert(TargetId::tbb);
    if (matches(name, "nvptx64 nvptx64-* nvidia_gpu_sm_*")) {
      targets.insert(TargetId::ptx);
      if (name.starts_with("nvidia")) cuda_architectures.emplace(name.substr(name.find("sm_")));
    } else if (matches(name, "spir64 spir64-* spir64_gen* spir64_x86_64* spirv64* intel_gpu_*")) {
      targets.insert(TargetId::spirv);
    } else if (name != "native_cpu") {
      throw Failure(
          fmt::format("unknown SYCL target '{}'; the targets are spir64, nvptx64-nvidia-cuda, "
                      "nvidia_gpu_sm_<n>, native_cpu and none",
                      name));
    }
  }
  return targets;
}

Arguments Argument::spelled() const {
  return language.empty() ? words : Arguments{"-x", language, words[0], "-x", "none"};
}

CommandLine::CommandLine(const Arguments& given) {
  Arguments words;
  expand_into(words, given, 0);
  std::string language;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string word = for_clang(words[i]);
    if (!word.starts_with('-') || word == "-") {
      using enum Argument::Role;
      arguments.push_back({is_cxx_source(word, language) ? cxx_source : other_input, {word}, language});
      continue;
    }

    Arguments option{word};
    if (matches(word, takes_next_word) && !word.starts_with("-Xclang=")) {
      if (++i == words.size()) throw Failure(fmt::format("{} needs a value", word));
      option.push_back(words[i]);
    }
    const std::string& last = option.back();
    const std::string after_equals = last.substr(last.find('=') + 1);
    if (matches(word, "-o* --output --output=*") && !matches(word, "-obj*")) {
      output = option.size() == 2 ? last : word.starts_with("--") ? after_equals : word.substr(2);
    } else if (word.starts_with("-x")) {
      language = option.size() == 2 ? last : word.substr(2);
      if (language == "none") language.clear();
    } else if (matches(word, "-fsycl-targets=* --offload-targets=*")) {
      targets = parse_targets(after_equals, cuda_architectures);
    } else if (word == "-fno-sycl") {
      targets.emplace();
      is_sycl = false;
    } else if (word == "--like-dpcpp") {
      is_like_dpcpp = true;
    } else if (matches(word, "-qtbb -tbb")) {
      links_tbb = true;
    } else if (matches(last, "--cuda-gpu-arch=* --offload-arch=*")) {
      std::istringstream names(after_equals.substr(0, after_equals.find(' ')));
      for (std::string name; std::getline(names, name, ',');) {
        if (name.starts_with("sm_")) cuda_architectures.emplace(name);
      }
    } else if (word.starts_with("--cuda-path=")) {
      cuda_path = after_equals;
    } else if (matches(word, "-fsanitize=* -fno-sanitize=*")) {
      add_sanitizers(word);
    } else if (word == "-Xclang" && last == "-include-pch") {
      // CMake's precompiled header, which it also names as a plain one. It knows nothing of this file's
      // kernels.
      i += 2;
    } else if (!matches(word, ignored)) {
      if (matches(word, "-E -M -MM -fsyntax-only -###")) goal = Goal::text;
      if (word == "-S") goal = std::min(goal, Goal::assembly);
      if (word == "-c") goal = std::min(goal, Goal::object);
      add_option(option);
    }
  }
  if (is_checked) add_checker_options();
}

void CommandLine::add_option(const Arguments& option) {
  arguments.push_back({Argument::Role::option, option});
  options.each.push_back(option);
}

void CommandLine::add_sanitizers(const std::string& option) {
  const bool turns_on = option.starts_with("-fsanitize=");
  const std::size_t list = option.find('=') + 1;
  std::string others;
  std::istringstream names(option.substr(list));
  for (std::string name; std::getline(names, name, ',');) {
    if (name == "sycl" || (name == "all" && !turns_on)) is_checked = turns_on;
    if (name != "sycl") others += (others.empty() ? "" : ",") + name;
    if (matches(name, "address hwaddress thread memory") && turns_on) rival_sanitizer_ = name;
    if (!turns_on && (name == "all" || name == rival_sanitizer_)) rival_sanitizer_.clear();
  }
  if (!others.empty() || list == option.size()) add_option({option.substr(0, list) + others});
}

void CommandLine::add_checker_options() {
  if (!rival_sanitizer_.empty())
    throw Failure(fmt::format("-fsanitize=sycl cannot be combined with -fsanitize={}", rival_sanitizer_));
  if (has("-static -static-pie")) throw Failure("-fsanitize=sycl needs shared libraries: leave out -static");
  add_option({std::string(checker_macro)});
  if (!is_debugged(options)) add_option({"-gline-tables-only"});
  if (!targets || !targets->empty()) targets = {TargetId::tbb};
}

}  // namespace sluice::compiler
