#include "tools/compiler/driver/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "tools/compiler/driver/device_conditionals.hpp"
#include "tools/compiler/driver/included_files.hpp"
#include "tools/compiler/driver/source_rewriting.hpp"

namespace sluice::compiler {
namespace {

namespace fs = std::filesystem;
using sycl::detail::code_image;
using sycl::detail::device_unit;
using sycl::detail::image_stage;

std::string string_literal(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~' && c != '"' && c != '\\' && c != '?') {
      text += c;
    } else {
      text += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
               static_cast<char>('0' + byte % 8)};
    }
  }
  return text + '"';
}

std::vector<device_unit> units_in(std::string_view file) {
  std::vector<device_unit> units;
  constexpr std::string_view mark = sycl::detail::device_unit_mark;
  for (std::size_t at = file.find(mark); at != std::string_view::npos; at = file.find(mark, at + 1)) {
    if (auto unit = sycl::detail::decode_device_unit(file.substr(at))) units.push_back(std::move(*unit));
  }
  return units;
}

/// What g++ and DPC++ let pass: `range<1>{count}` with an int, and SYCL's attributes on kernels.
Arguments lenient_options() { return {"-Wno-error=c++11-narrowing", "-Wno-unknown-attributes"}; }

/// SYCL's classes have dozens of constructors, and a kernel passes through many templates.
Arguments brief_errors() { return {"-fshow-overloads=best", "-ftemplate-backtrace-limit=4"}; }

/// For text that has been preprocessed: nothing is included or expanded a second time.
Arguments without_preprocessing(const Arguments& options) {
  Arguments kept;
  for (std::size_t i = 0; i < options.size(); ++i) {
    // CMake writes -Xclang -include -Xclang file.
    const bool is_wrapped = options[i] == "-Xclang" && i + 1 < options.size() && options[i + 1] == "-include";
    if (is_wrapped || options[i] == "-include" || options[i] == "-imacros" || options[i] == "-D") {
      i += is_wrapped ? 3 : 1;
    } else if (!options[i].starts_with("-D") || options[i - 1].starts_with("-X")) {
      kept.push_back(options[i]);
    }
  }
  return kept + Arguments{"-undef"};
}

/// Whether the text of any header passes the test, but for those of the C++ library and of SYCL.
bool any_header(const fs::path& list, bool (*test)(std::string_view text)) {
  return std::ranges::any_of(read_listing(list), [&](const std::string& header) {
    return header.find("/include/c++/") == std::string::npos &&
           header.find("/include/sycl/") == std::string::npos && test(read_file(header));
  });
}

std::string first_error(const std::string& log) {
  std::istringstream lines(log);
  std::string line;
  while (std::getline(lines, line) && line.find("error: ") == std::string::npos) {
  }
  // Editors and build tools take any line with that word for a failure.
  if (const std::size_t word = line.find("error: "); word != std::string::npos) line.erase(word, 7);
  return line;
}

/// What is embedded, and what one process hands to another.
std::string encode_code(const DeviceCode& code, std::uint64_t id) {
  return encode(device_unit{id, code.images}) + encode(code.attributes);
}

}  // namespace

Driver::Driver(const Arguments& words, std::optional<std::string> linker)
    : command_(words),
      linker_(std::move(linker)),
      targets_(command_, {toolchain_.clang, toolchain_.libraries, command_.options, temporary_}) {}

void Driver::run() {
  const auto inputs = std::ranges::count_if(command_.arguments, &Argument::is_input);
  const Arguments output = command_.output ? Arguments{"-o", *command_.output} : Arguments();
  if (inputs == 0 && !command_.has("-l* -Wl,*"))
    return call(toolchain_.clang, command_.options.words() + sycl_options() + output);
  if (command_.goal == Goal::link) return link();
  if (inputs > 1 && command_.output) throw Failure("-o names one file, but there are several to compile");
  for (const Argument& argument : command_.arguments) {
    if (argument.is_input()) compile(argument, output);
  }
}

void Driver::call(const std::string& program, const Arguments& arguments) {
  const std::string quoted = quote(arguments);
  Arguments command{program};
  if (quoted.size() < 100'000) {
    command = command + arguments;
  } else {
    const fs::path response = temporary_.file(".rsp");
    write_file(response, quoted);
    command.push_back("@" + response.string());
  }
  if (!compiler::run(command)) throw Failure("");
}

Arguments Driver::sycl_options() const {
  Arguments options = toolchain_.include_options + Arguments{"-Wno-unused-command-line-argument", "-pthread"};
  if (command_.is_sycl)
    options.insert(options.end(), {"-DSYCL_LANGUAGE_VERSION=202012L", "-D__SYCL_UNNAMED_LAMBDA__"});
  if (command_.is_like_dpcpp) {
    options.insert(options.end(), {"-imacros", toolchain_.own_file("include/like-dpcpp.h"),
                                   "-L" + toolchain_.own_file("like-dpcpp")});
  }
  return options;
}

Arguments Driver::checker_options() const {
  return command_.is_checked ? Arguments{toolchain_.checker_option()} : Arguments();
}

void Driver::compile(Argument source, const Arguments& output_options) {
  Arguments options = lenient_options() + command_.options.words() + sycl_options() + output_options;
  // Options that a project chose for its own compiler.
  if (linker_)
    options.insert(options.end(), {"-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"});
  const bool is_cxx = source.role == Argument::Role::cxx_source;
  if (is_cxx && command_.goal == Goal::text) return write_text(source, options);
  if (is_cxx && !targets_.chosen().empty()) {
    if (source.words[0] == "-") {
      source.words[0] = temporary_.file(".cpp");
      write_file(source.words[0], read_file("/dev/stdin"));
      options.insert(options.end(), {"-iquote", "."});
    }
    if (uses_sycl(source)) options = std::move(options) + compile_device_code(source);
  }
  call(toolchain_.clang, options + checker_options() + source.spelled());
}

Arguments Driver::plugin_options(const Argument& source) const {
  const std::uint64_t unit =
      sycl::detail::hash_bytes(fs::absolute(source.words[0]).string() + quote(command_.options.words()));
  return {toolchain_.plugin_option(), fmt::format("-fplugin-arg-sluice-unit=unit{:x}", unit)};
}

Arguments Driver::compile_device_code(const Argument& source) {
  Arguments options = plugin_options(source) + Arguments{"-Xclang", "-fsycl-is-host"};
  std::map<TargetId, PassLists> lists;
  for (const TargetId id : targets_.chosen()) {
    lists[id] = {temporary_.file(".kernels"), temporary_.file(".headers")};
    options.push_back("-fplugin-arg-sluice-match=" + lists[id].kernels.string());
  }
  DeviceCode code = for_each_target(targets_.chosen(), [&](Target& target) {
    return target.compile(device_ir(source, target, lists.at(target.id())));
  });
  dump(code.images, source.words[0]);

  IncludedFiles headers;
  for (const auto& [id, each] : lists) headers.merge(read_listing(each.headers));
  options = std::move(options) + dependency_options(headers, command_.options);
  const std::vector<fs::path> host_code = take_host_code(code.images);
  for (const fs::path& bitcode : host_code)
    options.insert(options.end(),
                   {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", bitcode, "-DSLUICE_HOST_CODE"});
  if (!host_code.empty() || !code.images.empty() || !code.attributes.empty()) {
    const std::uint64_t id = sycl::detail::hash_bytes(encode_code(code, 0));
    options.push_back("-DSLUICE_DEVICE_CODE=" + string_literal(encode_code(code, id)));
  }
  return options;
}

void Driver::write_text(const Argument& source, const Arguments& options) {
  if (command_.has("-fsyntax-only"))
    return call(toolchain_.clang, options + plugin_options(source) + source.spelled());
  if (command_.has("-### -dM -P") || !uses_sycl(source))
    return call(toolchain_.clang, options + source.spelled());

  // A compiler cache takes this text for all that the object depends on.
  std::string trailer = command_.targets ? "" : line_marker(toolchain_.own_file("include/targets-vary.h"));
  const fs::path list = temporary_.file(".headers");
  for (const TargetId id : targets_.chosen()) {
    const fs::path text = temporary_.file(".ii");
    // An error will show when the file is compiled.
    const bool succeeded = compiler::run(
        device_options(targets_[id]) + listing_options(list) + source.spelled() + Arguments{"-E", "-o", text},
        temporary_.file(".log"));
    trailer += line_marker(fmt::format("<{} pass {:x}>", targets_[id].name(),
                                       sycl::detail::hash_bytes(succeeded ? read_file(text) : "")));
  }
  const IncludedFiles headers = read_listing(list);
  call(toolchain_.clang, options + dependency_options(headers, command_.options) + source.spelled());
  if (command_.has("-M -MM")) return;
  for (const std::string& header : headers) trailer += line_marker(header);
  if (command_.output.value_or("-") == "-") {
    fmt::print("{}", trailer);
  } else if (fs::is_regular_file(*command_.output)) {
    write_file(*command_.output, read_file(*command_.output) + trailer);
  }
}

std::vector<fs::path> Driver::take_host_code(Images& images) {
  std::vector<fs::path> files;
  std::erase_if(images, [&](const code_image& image) {
    if (image.target != TargetId::tbb || image.stage != image_stage::ready) return false;
    write_file(files.emplace_back(temporary_.file(".bc")), image.content);
    return true;
  });
  return files;
}

bool Driver::uses_sycl(const Argument& source) {
  if (!fs::is_regular_file(source.words[0])) return false;
  if (read_file(source.words[0]).find("/sycl.hpp>") != std::string::npos) return true;
  const fs::path headers = temporary_.file(".d");
  const Arguments scan = Arguments{toolchain_.clang} + source_options(command_.options).words() +
                         sycl_options() + source.spelled();
  // If this fails, so will the host pass, and say why.
  return compiler::run(scan + Arguments{"-M", "-MF", headers}, temporary_.file(".log")) &&
         read_file(headers).find("sycl/detail/kernel_launch.hpp") != std::string::npos;
}

Arguments Driver::device_options(const Target& target) const {
  Arguments options = target.device_pass() + sycl_options();
  if (command_.has("-fopenmp -fopenmp=*"))
    options.insert(options.end(), {"-isystem", toolchain_.own_file("include/device-pass")});
  // After clang's name and before the user's options, which may overrule them.
  const Arguments defaults = lenient_options() + brief_errors();
  options.insert(options.begin() + 1, defaults.begin(), defaults.end());
  return options;
}

std::string Driver::device_ir(const Argument& source, const Target& target, const PassLists& lists) {
  const Arguments options = device_options(target) + plugin_options(source) +
                            Arguments{"-fplugin-arg-sluice-write=" + lists.kernels.string()};
  DevicePass pass = run_device_pass(source, options, lists.headers);
  if (const auto objection = objection_to_device_only_code(source, target, pass, lists.headers)) {
    // The host's branches are right for this device too.
    pass = run_device_pass(source, options + Arguments{"-U__SYCL_DEVICE_ONLY__"}, lists.headers);
    if (pass.ir && asks_for_remarks(command_.options)) {
      fmt::print(stderr,
                 "{}: remark: the TBB device runs the host's branches, because the device-only code {} "
                 "[-Rpass=sluice]\n",
                 source.words[0], *objection);
    }
  }
  if (pass.ir) return std::move(*pass.ir);
  fmt::print(stderr, "{}", read_file(pass.log));
  throw Failure("");
}

std::optional<std::string> Driver::objection_to_device_only_code(const Argument& source, const Target& target,
                                                                 const DevicePass& pass,
                                                                 const fs::path& headers) {
  if (target.id() != TargetId::tbb) return std::nullopt;
  if (!pass.ir) return "does not compile for it: " + first_error(read_file(pass.log));
  if (knows_only_ptx_and_spirv(read_file(source.words[0])) || any_header(headers, knows_only_ptx_and_spirv))
    return "has branches for PTX and SPIR-V alone";

  std::set<std::string> places = missing_returns(read_file(pass.log));
  if (places.empty()) return std::nullopt;
  // Those that the host's branches have too say nothing about this device.
  const fs::path log = temporary_.file(".log");
  compiler::run(device_options(target) + plugin_options(source) + source.spelled() +
                    Arguments{"-U__SYCL_DEVICE_ONLY__", "-fsyntax-only"},
                log);
  for (const std::string& place : missing_returns(read_file(log))) places.erase(place);
  if (places.empty()) return std::nullopt;
  return "returns no value at " + *places.begin();
}

Driver::DevicePass Driver::run_device_pass(const Argument& source, const Arguments& options,
                                           const fs::path& headers) {
  // As text: a vtable brings host code along, for which clang writes bitcode that cannot be read back.
  const fs::path ir = temporary_.file(".ll");
  const Arguments output{"-S", "-emit-llvm", "-o", ir};
  DevicePass failed{std::nullopt, temporary_.file(".log")};
  const auto succeeded = [&] { return DevicePass{read_file(ir), failed.log}; };
  const fs::path& log = failed.log;
  const Arguments listing = listing_options(headers);

  // Most files need no rewriting, and take one run of clang, which also tells what they include.
  bool compiled = false;
  if (!mentions_sycl_attribute(read_file(source.words[0]) +
                               quote(source_options(command_.options).words()))) {
    compiled = compiler::run(options + listing + source.spelled() + output, log);
    if (!compiled && read_file(log).find("SYCL_EXTERNAL") == std::string::npos) return failed;
    if (compiled && !any_header(headers, mentions_sycl_attribute)) return succeeded();
  }

  // Not named .ii, for which clang would make no device pass.
  const fs::path text = temporary_.file(".cpp");
  if (!compiler::run(options + listing + source.spelled() + Arguments{"-E", "-o", text}, log)) return failed;
  const std::string preprocessed = read_file(text);
  const std::string annotated = with_annotations(preprocessed);
  if (compiled && annotated == preprocessed) return succeeded();
  write_file(text, with_external_marks_first(annotated));
  return compiler::run(without_preprocessing(options) + Arguments{text} + output, log) ? succeeded() : failed;
}

DeviceCode Driver::for_each_target(const std::set<TargetId>& targets,
                                   const std::function<DeviceCode(Target&)>& work) {
  struct Job {
    fs::path result;
    fs::path log;
    Child child;
  };
  std::vector<Job> jobs;
  for (const TargetId id : targets) {
    Target& target = targets_[id];
    const fs::path result = temporary_.file(".unit");
    const fs::path log = temporary_.file(".log");
    jobs.push_back({result, log, Child([&] { write_file(result, encode_code(work(target), 0)); }, log)});
  }
  DeviceCode code;
  std::set<std::string> printed;
  for (Job& job : jobs) {
    // An error in the source shows once, from the first target, and so does a warning.
    const bool succeeded = job.child.succeeded();
    const std::string log = read_file(job.log);
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
      if (!succeeded || printed.insert(line).second) fmt::print(stderr, "{}\n", line);
    }
    if (!succeeded) throw Failure(log.empty() ? "LLVM crashed on the device code" : "");
    const std::string result = read_file(job.result);
    std::ranges::move(units_in(result).at(0).images, std::back_inserter(code.images));
    const std::string_view table = sycl::detail::record_reader::after(result, sycl::detail::device_unit_mark);
    for (auto& [symbol, by_target] : sycl::detail::decode_attribute_table(table))
      code.attributes[symbol].merge(by_target);
  }
  return code;
}

void Driver::dump(const Images& images, const fs::path& source) {
  const auto folder = environment("SLUICE_DUMP_DEVICE_CODE");
  if (!folder) return;
  fs::create_directories(*folder);
  for (int number = 0; const code_image& image : images) {
    const fs::path stem = fs::path(*folder) / fmt::format("{}.{}", source.filename().string(), number);
    if (image.stage == image_stage::machine_code)
      write_file(fmt::format("{}.sm_{}.cubin", stem.string(), image.features), image.content);
    if (image.stage != image_stage::ready) continue;
    write_file(fmt::format("{}.{}", stem.string(), targets_[image.target].dump_extension()), image.content);
    ++number;
  }
}

void Driver::link() {
  const std::string output = command_.output.value_or("a.out");
  Arguments arguments;
  for (const Argument& argument : command_.arguments) {
    if (argument.role != Argument::Role::cxx_source) {
      arguments = std::move(arguments) + argument.spelled();
      continue;
    }
    const fs::path object = temporary_.file(".o");
    Arguments options{"-c", "-o", object};
    if (command_.has("-MD -MMD")) {
      if (!command_.has("-MF*"))
        options.insert(options.end(), {"-MF", fs::path(output).replace_extension(".d")});
      if (!command_.has("-MT* -MQ*")) options.insert(options.end(), {"-MQ", output});
    }
    compile(argument, options);
    arguments.push_back(object);
  }
  if (!linker_) arguments = std::move(arguments) + sycl_options();
  if (command_.output) arguments.insert(arguments.end(), {"-o", output});

  const bool is_final = !command_.has("-r");
  if (command_.links_tbb) arguments.emplace_back("-ltbb");
  Arguments runtime;
  if (is_final && !linker_ && !command_.has("-static -static-pie")) {
    runtime = {"-L" + toolchain_.libraries.string(),
               "-Wl,--push-state,--as-needed",
               "-lsluice",
               "-Wl,--pop-state",
               "-Xlinker",
               "-rpath",
               "-Xlinker",
               toolchain_.libraries};
  }
  if (is_final && command_.is_checked) {
    runtime.insert(runtime.begin(), {"-L" + toolchain_.libraries.string(), "-Wl,--push-state,--no-as-needed",
                                     "-lsluice-checker", "-Wl,--pop-state"});
    if (linker_) runtime.insert(runtime.end(), {"-Xlinker", "-rpath", "-Xlinker", toolchain_.libraries});
  }
  const std::string program = linker_.value_or(toolchain_.clang);
  call(program, arguments + runtime);
  if (!is_final || !fs::is_regular_file(output)) return;
  try {
    if (const Arguments objects = link_device_code(output); !objects.empty())
      call(program, objects + arguments + runtime);
  } catch (const Failure&) {
    fs::remove(output);
    throw;
  }
}

Arguments Driver::link_device_code(const fs::path& linked) {
  // Only the linker knows which members of which archives it takes, so its result is what is searched.
  const std::vector<device_unit> units = units_in(read_file(linked));
  const auto contents = [](const device_unit& unit, TargetId target, image_stage stage) {
    std::vector<std::string_view> found;
    for (const code_image& image : unit.images) {
      if (image.target == target && image.stage == stage) found.emplace_back(image.content);
    }
    return found;
  };

  Arguments objects;
  const auto add_object = [&](const fs::path& source, const Arguments& options) {
    objects.push_back(temporary_.file(".o"));
    call(toolchain_.clang,
         options + sycl_options() + Arguments{"-c", "-fPIC", "-w", source, "-o", objects.back()});
  };
  std::string registrations;
  for (const device_unit& unit : units) {
    std::set<TargetId> waiting;
    for (const code_image& image : unit.images) {
      if (image.stage == image_stage::unlinked_kernels) waiting.insert(image.target);
    }
    if (waiting.empty()) continue;
    DeviceCode completed = for_each_target(waiting, [&](Target& target) {
      std::vector<std::string_view> functions;
      for (const device_unit& other : units) {
        std::ranges::copy(contents(other, target.id(), image_stage::external_functions),
                          std::back_inserter(functions));
      }
      DeviceCode made;
      for (const std::string_view kernels : contents(unit, target.id(), image_stage::unlinked_kernels)) {
        std::ranges::move(target.link(kernels, functions), std::back_inserter(made.images));
      }
      return made;
    });
    dump(completed.images, fmt::format("{}.{:x}", linked.string(), unit.id));
    for (const fs::path& bitcode : take_host_code(completed.images))
      add_object(bitcode,
                 Arguments{"-O2"} + command_.options.only("-fsanitize*").words() + checker_options());
    const std::string code = encode_code(completed, unit.id);
    registrations +=
        fmt::format("  sycl::detail::register_linked_code({}, {});\n", string_literal(code), code.size());
  }
  if (registrations.empty()) return objects;

  const fs::path source = temporary_.file(".cpp");
  write_file(source,
             "#include <sycl/detail/kernel_launch.hpp>\n[[gnu::constructor(101)]] static void "
             "sluice_device_code() {\n" +
                 registrations + "}\n");
  add_object(source, {});
  return objects;
}

}  // namespace sluice::compiler
