#include "call_printer.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <span>
#include <string>

namespace sluice::journal {
namespace {

std::string text_of(sluice_address address) {
  if (address.kind == SLUICE_ADDRESS_MEMORY) return fmt::format("memory {}+{}", address.base, address.offset);
  return fmt::format("{} {}", address.kind == SLUICE_ADDRESS_USM ? "usm" : "host", address.base);
}

std::string text_of(sluice_bytes bytes) {
  constexpr std::size_t most_shown = 16;
  if (bytes.size > most_shown) return fmt::format("<{} bytes>", bytes.size);
  const std::span content(static_cast<const unsigned char*>(bytes.data), bytes.size);
  return fmt::format("<{:02x}>", fmt::join(content, " "));
}

std::string text_of(const sluice_value& value) {
  switch (value.type) {
    case SLUICE_VALUE_NUMBER: return fmt::to_string(value.as.number);
    case SLUICE_VALUE_POINTER: return fmt::format("{}", value.as.pointer);
    case SLUICE_VALUE_TEXT: return fmt::format("{:?}", value.as.text);
    case SLUICE_VALUE_BYTES: return text_of(value.as.bytes);
    case SLUICE_VALUE_EXTENT: return fmt::format("({})", fmt::join(value.as.extent, ", "));
    case SLUICE_VALUE_ADDRESS: return text_of(value.as.address);
    case SLUICE_VALUE_DEVICE: return value.as.device ? value.as.device->label : "none";
    default: return "ok";
  }
}

}  // namespace

void print_call(const sluice_event& event, int rank) {
  const sluice_call& call = *event.as.call;
  const sluice_device* device = call.plugin->device(call.plugin);
  std::string line = rank < 0 ? "" : fmt::format("[rank {}] ", rank);
  line += fmt::format("#{} {} {}", call.id, device ? device->label : call.plugin->backend(call.plugin),
                      call.name);
  if (event.type == SLUICE_EVENT_CALL_BEGIN) {
    line += '(';
    for (const sluice_value& argument : std::span(call.arguments, call.argument_count)) {
      line +=
          fmt::format("{}{}={}", &argument == call.arguments ? "" : ", ", argument.name, text_of(argument));
    }
    line += ")\n";
  } else {
    line += call.error ? fmt::format(" -> error: {}\n", call.error)
                       : fmt::format(" -> {}\n", text_of(call.result));
  }
  std::fputs(line.c_str(), stderr);
}

}  // namespace sluice::journal
