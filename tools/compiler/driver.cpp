#include "driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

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

/// clang takes its attribute only at the start of a declaration, while programs write `extern SYCL_EXTERNAL`.
std::string with_external_marks_first(std::string text) {
  constexpr std::string_view mark = "[[clang::sycl_external]]";
  const auto is_in_specifiers = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view(" \t_:*&").find(static_cast<char>(c)) != std::string_view::npos;
  };
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + mark.size())) {
    char* const found = text.data() + at;
    char* start = found;
    while (start != text.data() && is_in_specifiers(start[-1])) --start;
    std::rotate(start, found, found + mark.size());
  }
  return text;
}

Arguments without_forced_includes(const Arguments& options) {
  Arguments kept;
  for (std::size_t i = 0; i < options.size(); ++i) {
    // CMake writes -Xclang -include -Xclang file.
    const bool is_wrapped = options[i] == "-Xclang" && i + 1 < options.size() && options[i + 1] == "-include";
    if (is_wrapped || options[i] == "-include") {
      i += is_wrapped ? 3 : 1;
    } else {
      kept.push_back(options[i]);
    }
  }
  return kept;
}

/// Writes every image to the folder that SLUICE_DUMP_DEVICE_CODE names.
void dump(const Images& images, const fs::path& source) {
  const auto folder = environment("SLUICE_DUMP_DEVICE_CODE");
  if (!folder) return;
  fs::create_directories(*folder);
  for (int number = 0; const code_image& image : images) {
    if (image.stage != image_stage::ready) continue;
    const char* extension = image.target == Target::ptx ? "ptx" : "spv";
    write_file(fs::path(*folder) / fmt::format("{}.{}.{}", source.filename().string(), number++, extension),
               image.content);
  }
}

}  // namespace

Driver::Driver(const Arguments& words, std::optional<std::string> linker)
    : command_(words), toolchain_(command_), linker_(std::move(linker)) {}

void Driver::run() {
  const auto inputs = std::ranges::count_if(command_.arguments, &Argument::is_input);
  const Arguments output = command_.output ? Arguments{"-o", *command_.output} : Arguments();
  if (inputs == 0 && !command_.has("-l* -Wl,*"))
    return call(toolchain_.clang, command_.host_options() + sycl_options() + output);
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
  return toolchain_.include_options + Arguments{"-Qunused-arguments", "-pthread"};
}

void Driver::compile(Argument source, const Arguments& output_options) {
  Arguments options = lenient_options() + command_.host_options() + sycl_options() + output_options;
  // Options that a project chose for its own compiler.
  if (linker_)
    options.insert(options.end(), {"-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"});
  if (source.role == Argument::Role::cxx_source && command_.goal != Goal::text &&
      !toolchain_.targets.empty()) {
    if (source.words[0] == "-") {
      source.words[0] = temporary_.file(".cpp");
      write_file(source.words[0], read_file("/dev/stdin"));
      options.insert(options.end(), {"-iquote", "."});
    }
    if (uses_sycl(source)) {
      device_unit unit{
          0, for_each_target(toolchain_.targets, [&](Target target) { return device_pass(source, target); })};
      dump(unit.images, source.words[0]);
      unit.id = sycl::detail::hash_bytes(encode(unit));
      options.insert(options.end(), {"-Xclang", "-fsycl-is-host"});
      if (!unit.images.empty()) options.push_back("-DSLUICE_DEVICE_CODE=" + string_literal(encode(unit)));
    }
  }
  call(toolchain_.clang, options + source.spelled());
}

bool Driver::uses_sycl(const Argument& source) {
  if (!fs::is_regular_file(source.words[0])) return false;
  if (read_file(source.words[0]).find("/sycl.hpp>") != std::string::npos) return true;
  const fs::path headers = temporary_.file(".d");
  const Arguments scan =
      Arguments{toolchain_.clang} + command_.device_options() + sycl_options() + source.spelled();
  // If this fails, so will the host pass, and say why.
  return compiler::run(scan + Arguments{"-M", "-MF", headers}, temporary_.file(".log")) &&
         read_file(headers).find("sycl/detail/kernel_launch.hpp") != std::string::npos;
}

Images Driver::device_pass(const Argument& source, Target target) {
  // As text: a vtable brings host code along, for which clang writes bitcode that cannot be read back.
  const fs::path ir = temporary_.file(".ll");
  Arguments options{"-gline-tables-only", "-fdebug-compilation-dir=.", "-U_FORTIFY_SOURCE"};
  // These builtins become intrinsics with two results, which no C function can stand in for.
  for (const char* name : {"frexp", "frexpf", "modf", "modff", "sincos", "sincosf"}) {
    options.insert(options.end(),
                   {fmt::format("-fno-builtin-{}", name), fmt::format("-D__builtin_{0}=::{0}", name)});
  }
  options = toolchain_.device_compiler(target) + lenient_options() + command_.device_options() +
            sycl_options() + options;
  const Arguments output{"-S", "-emit-llvm", "-o", ir};
  const fs::path log = temporary_.file(".log");
  bool compiled = compiler::run(options + source.spelled() + output, log);
  if (!compiled && read_file(log).find("SYCL_EXTERNAL") != std::string::npos) {
    // Not named .ii, for which clang would make no device pass; so it must include nothing a second time.
    const fs::path text = temporary_.file(".cpp");
    if (compiler::run(options + source.spelled() + Arguments{"-E", "-o", text}, log)) {
      write_file(text, with_external_marks_first(read_file(text)));
      compiled = compiler::run(without_forced_includes(options) + Arguments{text} + output, log);
    }
  }
  if (!compiled) {
    fmt::print(stderr, "{}", read_file(log));
    throw Failure("");
  }
  return DeviceBackend(toolchain_, target, temporary_).compile(read_file(ir));
}

Images Driver::for_each_target(const std::set<Target>& targets, const std::function<Images(Target)>& work) {
  struct Job {
    fs::path result;
    fs::path log;
    Child child;
  };
  std::vector<Job> jobs;
  for (const Target target : targets) {
    const fs::path result = temporary_.file(".unit");
    const fs::path log = temporary_.file(".log");
    jobs.push_back(
        {result, log, Child([&] { write_file(result, encode(device_unit{0, work(target)})); }, log)});
  }
  Images images;
  for (Job& job : jobs) {
    // An error in the source shows once, from the first target.
    const bool succeeded = job.child.succeeded();
    const std::string log = read_file(job.log);
    fmt::print(stderr, "{}", log);
    if (!succeeded) throw Failure(log.empty() ? "LLVM crashed on the device code" : "");
    std::ranges::move(units_in(read_file(job.result)).at(0).images, std::back_inserter(images));
  }
  return images;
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
  const std::string program = linker_.value_or(toolchain_.clang);
  call(program, arguments + runtime);
  if (!is_final || !fs::is_regular_file(output)) return;
  try {
    if (const auto object = link_device_code(output)) call(program, Arguments{*object} + arguments + runtime);
  } catch (const Failure&) {
    fs::remove(output);
    throw;
  }
}

std::optional<fs::path> Driver::link_device_code(const fs::path& linked) {
  // Only the linker knows which members of which archives it takes, so its result is what is searched.
  const std::vector<device_unit> units = units_in(read_file(linked));
  const auto contents = [](const device_unit& unit, Target target, image_stage stage) {
    std::vector<std::string_view> found;
    for (const code_image& image : unit.images) {
      if (image.target == target && image.stage == stage) found.emplace_back(image.content);
    }
    return found;
  };

  std::string registrations;
  for (const device_unit& unit : units) {
    std::set<Target> waiting;
    for (const code_image& image : unit.images) {
      if (image.stage == image_stage::unlinked_kernels) waiting.insert(image.target);
    }
    if (waiting.empty()) continue;
    const Images images = for_each_target(waiting, [&](Target target) {
      std::vector<std::string_view> functions;
      for (const device_unit& other : units) {
        std::ranges::copy(contents(other, target, image_stage::external_functions),
                          std::back_inserter(functions));
      }
      DeviceBackend backend(toolchain_, target, temporary_);
      Images made;
      for (const std::string_view kernels : contents(unit, target, image_stage::unlinked_kernels)) {
        std::ranges::move(backend.link(kernels, functions), std::back_inserter(made));
      }
      return made;
    });
    dump(images, fmt::format("{}.{:x}", linked.string(), unit.id));
    const std::string code = encode(device_unit{unit.id, images});
    registrations +=
        fmt::format("  sycl::detail::register_linked_code({}, {});\n", string_literal(code), code.size());
  }
  if (registrations.empty()) return std::nullopt;

  const fs::path source = temporary_.file(".cpp");
  fs::path object = temporary_.file(".o");
  write_file(source,
             "#include <sycl/detail/kernel_launch.hpp>\n[[gnu::constructor(101)]] static void "
             "sluice_device_code() {\n" +
                 registrations + "}\n");
  call(toolchain_.clang, sycl_options() + Arguments{"-c", "-fPIC", "-w", source, "-o", object});
  return object;
}

}  // namespace sluice::compiler
