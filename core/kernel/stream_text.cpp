#include "core/kernel/stream_text.hpp"

#include <algorithm>
#include <bit>
#include <iomanip>
#include <locale>
#include <sstream>
#include <unordered_map>
#include <vector>

namespace sluice {
namespace {

using sycl::stream_manipulator;
using sycl::detail::stream_entry;
using Flags = std::ios_base;

struct WorkItem {
  std::string unflushed;
  Flags::fmtflags flags = Flags::dec;
  int precision = 6;
  int width = 0;
};

class Formatter {
 public:
  Formatter() { number_.imbue(std::locale::classic()); }

  void read(const sycl::detail::stream_record& record) {
    WorkItem& item = writer(record.tag >> 8);
    const std::uint64_t value = record.value;
    switch (static_cast<stream_entry>(record.tag & 0xff)) {
      case stream_entry::text:
        for (std::uint64_t rest = value; rest != 0; rest >>= 8) item.unflushed += static_cast<char>(rest);
        break;
      case stream_entry::int16: write(item, static_cast<std::int16_t>(value)); break;
      case stream_entry::int32: write(item, static_cast<std::int32_t>(value)); break;
      case stream_entry::int64: write(item, static_cast<std::int64_t>(value)); break;
      case stream_entry::unsigned_integer: write(item, value); break;
      case stream_entry::float32: write(item, std::bit_cast<float>(static_cast<std::uint32_t>(value))); break;
      case stream_entry::float64: write(item, std::bit_cast<double>(value)); break;
      case stream_entry::pointer: write(item, reinterpret_cast<const void*>(value)); break;
      case stream_entry::manipulator: apply(item, static_cast<stream_manipulator>(value)); break;
      case stream_entry::precision: item.precision = field_size(value); break;
      case stream_entry::width: item.width = field_size(value); break;
      case stream_entry::end_of_statement: item = {std::move(item.unflushed)}; break;
    }
  }

  std::string finish() && {
    for (WorkItem& item : items_) flush(item);
    return std::move(text_);
  }

 private:
  /// Bounded, so that a wild argument cannot exhaust the host's memory.
  static int field_size(std::uint64_t value) { return std::clamp(static_cast<int>(value), 0, 4096); }

  WorkItem& writer(std::uint64_t identity) {
    const auto [position, is_new] = positions_.try_emplace(identity, items_.size());
    return is_new ? items_.emplace_back() : items_[position->second];
  }

  template <class T>
  void write(WorkItem& item, T value) {
    number_.str({});
    number_.flags(item.flags);
    number_ << std::setprecision(item.precision) << std::setw(item.width) << value;
    item.unflushed += number_.view();
  }

  void flush(WorkItem& item) {
    text_ += item.unflushed;
    item.unflushed.clear();
  }

  void apply(WorkItem& item, stream_manipulator manipulator) {
    const auto set = [&](Flags::fmtflags field, Flags::fmtflags flags) {
      item.flags = (item.flags & ~field) | flags;
    };
    switch (manipulator) {
      case stream_manipulator::endl: item.unflushed += '\n'; [[fallthrough]];
      case stream_manipulator::flush: return flush(item);
      case stream_manipulator::dec: return set(Flags::basefield, Flags::dec);
      case stream_manipulator::hex: return set(Flags::basefield, Flags::hex);
      case stream_manipulator::oct: return set(Flags::basefield, Flags::oct);
      case stream_manipulator::noshowbase: return set(Flags::showbase, {});
      case stream_manipulator::showbase: return set(Flags::showbase, Flags::showbase);
      case stream_manipulator::noshowpos: return set(Flags::showpos, {});
      case stream_manipulator::showpos: return set(Flags::showpos, Flags::showpos);
      case stream_manipulator::fixed: return set(Flags::floatfield, Flags::fixed);
      case stream_manipulator::scientific: return set(Flags::floatfield, Flags::scientific);
      case stream_manipulator::hexfloat: return set(Flags::floatfield, Flags::floatfield);
      case stream_manipulator::defaultfloat: return set(Flags::floatfield, {});
    }
  }

  std::string text_;
  std::ostringstream number_;
  /// In the order of their first records.
  std::vector<WorkItem> items_;
  std::unordered_map<std::uint64_t, std::size_t> positions_;
};

}  // namespace

std::string stream_text(std::span<const sycl::detail::stream_record> records) {
  Formatter formatter;
  for (const sycl::detail::stream_record& record : records) formatter.read(record);
  return std::move(formatter).finish();
}

}  // namespace sluice
