#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "backends/handles.hpp"
#include "backends/registry.hpp"

/// What every backend must do, tested on the one that SLUICE_TEST_BACKEND names. SLUICE_TEST_DEVICE is the
/// index of its device.
namespace sluice::backend::test {

using Bytes = std::vector<std::byte>;

/// Bytes with no short period, different for each seed.
Bytes noise(std::size_t count, unsigned seed);

template <class T>
std::byte* bytes_of(std::vector<T>& values) {
  return reinterpret_cast<std::byte*>(values.data());
}

template <class T>
ValueArgument by_value(const T& value) {
  return {std::as_bytes(std::span(&value, 1))};
}

/// Matches a callable that throws an Error of this fault, with this text in its message.
inline auto fails_with(Fault fault, const std::string& text = {}) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::fault, fault),
                                               testing::Property(&Error::what, testing::HasSubstr(text))));
}

class Contract : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  const DeviceInfo& info() const { return device->info(); }
  void finish() { stream->mark()->wait(); }

  /// These last until the test ends.
  Memory& allocate(std::size_t bytes) { return *memory_.emplace_back(context->allocate(*device, bytes)); }
  UsmAddress allocate_usm(UsmKind kind, std::size_t bytes, std::size_t alignment = 1);
  std::vector<UsmKind> usm_kinds() const;
  /// One stretch of each kind of memory that the device has, pageable included.
  std::vector<Address> every_place(std::size_t bytes);

  template <class T>
  void write(const Address& to, std::vector<T> values) {
    stream->copy({.from = HostAddress{bytes_of(values)}, .to = to, .row_bytes = values.size() * sizeof(T)});
    finish();
  }

  template <class T = std::byte>
  std::vector<T> read(const Address& from, std::size_t count) {
    std::vector<T> values(count);
    stream->copy({.from = from, .to = HostAddress{bytes_of(values)}, .row_bytes = count * sizeof(T)});
    finish();
    return values;
  }

  Device* device = nullptr;
  std::unique_ptr<Context> context;
  std::unique_ptr<Stream> stream;

 private:
  std::vector<std::unique_ptr<Memory>> memory_;
  std::vector<UsmAddress> usm_;
  std::vector<Bytes> pageable_;
};

/// For backends that build programs and keep images: all but tbb.
class DeviceContract : public Contract {
 protected:
  void TearDown() override;

  bool takes(Language language) const { return std::ranges::count(info().languages, language) != 0; }
  /// The test kernels: as SPIR-V where the device takes that, else from source.
  Program& program();
  Kernel& kernel(const std::string& name);
  void launch(const std::string& name, const Grid& grid, std::initializer_list<Argument> arguments,
              Stream* on = nullptr);

  /// A buffer that holds 0, 1, 2 and so on, as a whole argument.
  MemoryArgument counting(std::size_t count);
  std::vector<int> read_ints(const MemoryArgument& buffer) {
    return read<int>(MemoryAddress{buffer.memory, 0}, buffer.range.size() / sizeof(int));
  }

 private:
  std::unique_ptr<Program> program_;
  std::map<std::string, std::unique_ptr<Kernel>> kernels_;
};

/// For backends that compile source text: opencl and cuda.
class SourceContract : public DeviceContract {
 protected:
  std::unique_ptr<Program> build(std::string_view text, std::vector<std::string> options = {},
                                 std::vector<ProgramSource::Header> headers = {});
};

inline Grid line_of(std::size_t items, std::size_t group = 0) {
  return {.global = {items, 1, 1}, .local = {group, group != 0, group != 0}};
}

inline std::vector<int> count_from(int first, std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace sluice::backend::test
