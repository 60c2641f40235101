#pragma once

/// What stands behind shared USM, on GPUs where there is a choice.
namespace sluice::backend {

enum class SharedUsm { host, managed };

/// What an environment variable asks for. Any other value gets a warning and counts as unset.
SharedUsm shared_usm_setting(const char* variable, SharedUsm if_unset);

/// For Intel's discrete GPUs that have no concurrent access. At each launch their driver copies every managed
/// allocation to the GPU and only then protects it, which loses what the host writes in between.
SharedUsm shared_usm_on_intel_gpus();

}  // namespace sluice::backend
