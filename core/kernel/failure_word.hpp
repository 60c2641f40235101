#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/backend.hpp"

namespace sluice {

/// Lends words of host USM, which is too slow to allocate for each launch. Safe from any thread.
class HostWords {
 public:
  explicit HostWords(backend::Context& context) : context_(context) {}
  HostWords(const HostWords&) = delete;
  HostWords& operator=(const HostWords&) = delete;
  ~HostWords();

  backend::Context& context() const { return context_; }
  std::uint32_t* take();
  void give_back(std::uint32_t* word) noexcept;

 private:
  backend::Context& context_;
  std::mutex mutex_;
  std::vector<std::uint32_t*> blocks_;
  std::vector<std::uint32_t*> free_;
};

/// Where the work-items of one command say that they have failed: see image_stage::failure_messages.
class FailureWord {
 public:
  FailureWord(HostWords& words, backend::Device& device);
  FailureWord(const FailureWord&) = delete;
  FailureWord& operator=(const FailureWord&) = delete;
  ~FailureWord();

  /// Null unless the device lacks host USM. Then the word is here, and fetching it may block.
  backend::Memory* on_device() const { return on_device_.get(); }
  /// The kernel's last argument.
  std::uint64_t address() const;
  void before_launch(backend::Stream& stream);
  void after_launch(backend::Stream& stream);
  /// Once the launch is complete: the number of a message, or zero. Makes the word zero.
  std::uint32_t take_number();

 private:
  HostWords& words_;
  std::unique_ptr<backend::Memory> on_device_;
  std::uint32_t fetched_ = 0;
  std::uint32_t* on_host_ = &fetched_;
};

}  // namespace sluice
