#include "files.hpp"

#include <fmt/core.h>
#include <strings.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <memory>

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

bool is_being_written(const fs::path& journal) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(journal.c_str(), "re"), std::fclose);
  return file && flock(fileno(file.get()), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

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
    return load_journals(path, RunEnded::long_ago, trace);
  about(path, [&] {
    std::ifstream in(path, std::ios::binary);
    if (!in) throw_errno();
    read_json(in, trace);
  });
}

void load_journals(const fs::path& folder, RunEnded ended, Trace& trace) {
  const Time now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  std::vector<fs::path> files;
  about(folder, [&] { files.assign(fs::directory_iterator(folder), {}); });
  for (const fs::path& file : files) {
    // A process that was killed as it started leaves an empty file.
    about(file, [&] {
      if (fs::is_empty(file)) return;
      const bool alive = is_being_written(file);
      Process process =
          read_journal(file, alive || ended == RunEnded::just_now ? std::optional(now) : std::nullopt);
      if (alive) process.ending = "is still going";
      trace.add(std::move(process));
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
