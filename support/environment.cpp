#include "support/environment.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <limits>

#include "support/log.hpp"

namespace sluice {

std::optional<std::string> environment_text(const char* name) {
  const char* text = std::getenv(name);
  if (!text || !*text) return std::nullopt;
  return text;
}

std::optional<std::string> environment_keyword(const char* name) {
  constexpr const char* spaces = " \t\r\n";
  std::string text = environment_text(name).value_or("");
  text.erase(0, text.find_first_not_of(spaces));
  text.erase(text.find_last_not_of(spaces) + 1);
  if (text.empty()) return std::nullopt;
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

bool environment_flag(const char* name) {
  const auto word = environment_keyword(name);
  return word && *word != "0" && *word != "false" && *word != "off" && *word != "no";
}

std::optional<std::size_t> environment_size(const char* name) {
  const auto text = environment_keyword(name);
  if (!text) return std::nullopt;
  std::size_t count = 0;
  const char* end = text->data() + text->size();
  const auto [rest, error] = std::from_chars(text->data(), end, count);
  const std::string_view suffix(rest, end);
  const int shift = suffix == "k" ? 10 : suffix == "m" ? 20 : suffix == "g" ? 30 : 0;
  if (error == std::errc{} && (shift != 0 || suffix.empty()) &&
      count <= std::numeric_limits<std::size_t>::max() >> shift) {
    return count << shift;
  }
  log::warning("ignoring {}=\"{}\": expected a whole number with an optional K, M or G", name, *text);
  return std::nullopt;
}

std::optional<int> mpi_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const auto text = environment_text(name);
    int rank = 0;
    if (text && std::from_chars(text->data(), text->data() + text->size(), rank).ec == std::errc{}) {
      return rank;
    }
  }
  return std::nullopt;
}

std::filesystem::path plugin_directory() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&plugin_directory), &self);
  return std::filesystem::path(self.dli_fname).parent_path() / "sluice";
}

}  // namespace sluice
