#include "core/kernel/program_cache.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <sstream>

#include "core/kernel/device_kernel.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice {
namespace {

namespace fs = std::filesystem;

/// An entry is a sealed record of its whole key and the binary. The last character is the format's version.
constexpr std::string_view entry_mark = "Sluice cached program 1";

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
  if (written && !error) return;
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
