#include "core/kernel/program_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <sstream>
#include <vector>

#include "core/kernel/device_kernel.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice {
namespace {

namespace fs = std::filesystem;

/// An entry is a sealed record of its whole key and the binary. The last character is the format's version.
constexpr std::string_view entry_mark = "Sluice cached program 1";

constexpr std::size_t default_limit = std::size_t{1} << 30;

std::optional<fs::path> cache_folder() {
  if (!environment_flag("SYCL_CACHE_PERSISTENT")) return std::nullopt;
  if (const auto folder = environment_text("SYCL_CACHE_DIR")) return fs::path(*folder);
  if (const auto folder = environment_text("XDG_CACHE_HOME")) return fs::path(*folder) / "sluice/programs";
  if (const auto folder = environment_text("HOME")) return fs::path(*folder) / ".cache/sluice/programs";
  log::warning("SYCL_CACHE_PERSISTENT has no effect without SYCL_CACHE_DIR or HOME");
  return std::nullopt;
}

std::string key_of(const backend::Device& device, const sycl::detail::code_image& image) {
  const backend::PlatformInfo& platform = device.platform().info();
  const backend::DeviceInfo& info = device.info();
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", platform.name, platform.version, info.name, info.version,
                     info.driver_version, image.content);
}

std::optional<std::string> load(const fs::path& file, std::string_view key) {
  std::ifstream in(file, std::ios::binary);
  if (!in) return std::nullopt;
  std::ostringstream content;
  content << in.rdbuf();
  auto record = sycl::detail::record_reader::unseal(content.view(), entry_mark);
  if (record && record->text() == key) return std::string(record->text());
  log::info("the cached program {} is damaged, and will be replaced", file.string());
  return std::nullopt;
}

/// Whether store() would give a file this name, finished or not. The folder may hold the user's files too.
bool is_entry(const fs::path& file) {
  const std::string name = file.filename().string();
  return name.find_first_not_of("0123456789abcdef") == 16 &&
         (name.substr(16) == ".program" || (name.size() == 41 && name.substr(16, 9) == ".program."));
}

/// Removes the entries that were used longest ago until the rest fit. Other processes may be doing the same.
void trim(const fs::path& folder) {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path file;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; !error && each != end; each.increment(error)) {
    if (!is_entry(each->path())) continue;
    std::error_code gone;
    const std::uintmax_t bytes = each->file_size(gone);
    if (!gone) entries.push_back({each->last_write_time(gone), bytes, each->path()});
  }
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  const std::size_t limit = environment_size("SLUICE_CACHE_SIZE").value_or(default_limit);
  std::uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    if (kept + entry.bytes <= limit) {
      kept += entry.bytes;
    } else {
      fs::remove(entry.file, error);
    }
  }
}

void store(const fs::path& file, std::string_view key, const std::vector<std::byte>& binary) {
  sycl::detail::record_writer record;
  record.text(key);
  record.text({reinterpret_cast<const char*>(binary.data()), binary.size()});

  // Renamed into place when whole. Ranks on other nodes may have this process's id, so the name is random.
  std::random_device random;
  const fs::path draft = fmt::format("{}.{:08x}{:08x}", file.string(), random(), random());
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  const bool written =
      static_cast<bool>(std::ofstream(draft, std::ios::binary) << record.sealed(entry_mark) << std::flush);
  if (written) fs::rename(draft, file, error);
  if (written && !error) return trim(file.parent_path());
  log::warning("cannot keep a built program in {}; check SYCL_CACHE_DIR", file.parent_path().string());
  fs::remove(draft, error);
}

}  // namespace

std::unique_ptr<backend::Program> build_image(backend::Context& context, backend::Device& device,
                                              const sycl::detail::code_image& image) {
  const auto build = [&](backend::Language language, std::string_view content) {
    backend::Device* const devices[] = {&device};
    return context.build({language, std::as_bytes(std::span(content)), {}, {}}, devices);
  };
  const std::optional<fs::path> folder = cache_folder();
  if (!folder) return build(language_of(image), image.content);

  const std::string key = key_of(device, image);
  const fs::path file = *folder / fmt::format("{:016x}.program", sycl::detail::hash_bytes(key));
  try {
    if (const auto binary = load(file, key)) {
      auto program = build(backend::Language::native_binary, *binary);
      std::error_code read_only;
      fs::last_write_time(file, fs::file_time_type::clock::now(), read_only);
      log::debug("took a program for {} from {}", device.info().name, file.string());
      return program;
    }
  } catch (const backend::Error& error) {
    log::info("the driver refuses the cached program {}: {}", file.string(), error.what());
  }
  auto program = build(language_of(image), image.content);
  try {
    if (const auto binary = program->binary(device); !binary.empty()) store(file, key, binary);
  } catch (const backend::Error& error) {
    log::info("the driver gives no binary to cache: {}", error.what());
  }
  return program;
}

}  // namespace sluice
