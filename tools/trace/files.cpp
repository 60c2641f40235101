#include "files.hpp"

#include <fmt/core.h>
#include <strings.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "journal_reader.hpp"
#include "json.hpp"
#include "page.hpp"
#include "report.hpp"

namespace sluice::tool {
namespace {

namespace fs = std::filesystem;

template <class Action>
void about(const fs::path& path, Action action) {
  try {
    action();
  } catch (const Failure& failure) {
    throw Failure(fmt::format("{}: {}", path.string(), failure.what()));
  } catch (const std::system_error& error) {
    throw Failure(fmt::format("{}: {}", path.string(), error.code().message()));
  }
}

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

void write(const Trace& trace, const fs::path& path, bool as_page, std::size_t top) {
  std::ofstream out(path, std::ios::binary);
  if (!out) throw_errno();
  if (as_page) {
    write_page(trace, report(trace, top), out);
  } else {
    write_json(trace, out);
  }
  out.close();
  if (!out) throw_errno();
}

}  // namespace

void load(const fs::path& path, Trace& trace) {
  if (std::error_code ignored; fs::is_directory(path, ignored))
    return load_journals(path, std::nullopt, trace);
  about(path, [&] {
    std::ifstream in(path, std::ios::binary);
    if (!in) throw_errno();
    read_json(in, trace);
  });
}

void load_journals(const fs::path& folder, std::optional<Time> ended, Trace& trace) {
  std::vector<fs::path> files;
  about(folder, [&] { files.assign(fs::directory_iterator(folder), {}); });
  for (const fs::path& file : files) {
    // A process that was killed as it started leaves an empty file.
    about(file, [&] {
      if (!fs::is_empty(file)) trace.add(read_journal(file, ended));
    });
  }
}

void save(const Trace& trace, const fs::path& path, std::size_t top) {
  const std::string extension = path.extension().string();
  const bool as_page =
      strcasecmp(extension.c_str(), ".html") == 0 || strcasecmp(extension.c_str(), ".htm") == 0;
  about(path, [&] {
    // A link, a pipe or a device is written through, not replaced.
    const fs::file_status status = fs::symlink_status(path);
    if (fs::exists(status) && !fs::is_regular_file(status)) return write(trace, path, as_page, top);
    const fs::path partial = fmt::format("{}.{}.partial", path.string(), getpid());
    try {
      write(trace, partial, as_page, top);
      fs::rename(partial, path);
    } catch (...) {
      std::error_code ignored;
      fs::remove(partial, ignored);
      throw;
    }
  });
}

}  // namespace sluice::tool
