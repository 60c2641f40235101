#include "core/kernel/failure_word.hpp"

#include <array>
#include <atomic>

#include "support/log.hpp"

namespace sluice {
namespace {

constexpr std::size_t words_in_a_block = 1024;
constexpr std::size_t word_bytes = sizeof(std::uint32_t);

}  // namespace

HostWords::~HostWords() {
  for (std::uint32_t* block : blocks_) {
    try {
      context_.free_usm(backend::UsmKind::host, block);
    } catch (const backend::Error& error) {
      log::debug("a context ends without its driver: {}", error.what());
    }
  }
}

std::uint32_t* HostWords::take() {
  const std::scoped_lock lock(mutex_);
  if (free_.empty()) {
    free_.reserve((blocks_.size() + 1) * words_in_a_block);
    blocks_.reserve(blocks_.size() + 1);
    blocks_.push_back(static_cast<std::uint32_t*>(
        context_.allocate_usm(backend::UsmKind::host, nullptr, words_in_a_block * word_bytes, word_bytes)));
    for (std::size_t i = 0; i < words_in_a_block; ++i) free_.push_back(blocks_.back() + i);
  }
  std::uint32_t* word = free_.back();
  free_.pop_back();
  return word;
}

void HostWords::give_back(std::uint32_t* word) noexcept {
  const std::scoped_lock lock(mutex_);
  free_.push_back(word);
}

FailureWord::FailureWord(HostWords& words, backend::Device& device) : words_(words) {
  if (device.info().usm.host) {
    on_host_ = words.take();
    *on_host_ = 0;
  } else {
    on_device_ = words.context().allocate(device, word_bytes);
  }
}

FailureWord::~FailureWord() {
  if (!on_device_) words_.give_back(on_host_);
}

std::uint64_t FailureWord::address() const {
  return on_device_ ? reinterpret_cast<std::uintptr_t>(on_device_->address())
                    : reinterpret_cast<std::uintptr_t>(on_host_);
}

void FailureWord::before_launch(backend::Stream& stream) {
  constexpr std::array<std::byte, word_bytes> zero{};
  if (on_device_) stream.fill({backend::MemoryAddress{on_device_.get(), 0}, word_bytes, zero});
}

void FailureWord::after_launch(backend::Stream& stream) {
  if (!on_device_) return;
  stream.copy({backend::MemoryAddress{on_device_.get(), 0},
               backend::HostAddress{reinterpret_cast<std::byte*>(&fetched_)}, word_bytes});
}

std::uint32_t FailureWord::take_number() {
  // Another replay of the command may be running, so nothing is written unless there is a number.
  const std::atomic_ref word(*on_host_);
  return word.load() == 0 ? 0 : word.exchange(0);
}

}  // namespace sluice
