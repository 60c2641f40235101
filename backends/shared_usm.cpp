#include "backends/shared_usm.hpp"

#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice::backend {

SharedUsm shared_usm_setting(const char* variable, SharedUsm if_unset) {
  const std::optional<std::string> setting = environment_keyword(variable);
  if (setting == "managed") return SharedUsm::managed;
  if (setting == "host") return SharedUsm::host;
  if (setting) log::warning("ignoring {}=\"{}\": expected managed or host", variable, *setting);
  return if_unset;
}

SharedUsm shared_usm_on_intel_gpus() {
  static const SharedUsm setting = shared_usm_setting("SLUICE_INTEL_SHARED", SharedUsm::host);
  return setting;
}

}  // namespace sluice::backend
