#include "writer.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <span>

namespace sluice::journal {
namespace {

std::uint64_t now() {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

std::uint64_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

/// After all that came before: the process may die between any two stores.
void publish(std::uint32_t& field, std::size_t value) {
  std::atomic_ref(field).store(static_cast<std::uint32_t>(value), std::memory_order_release);
}

}  // namespace

template <class Record>
void Writer::put(const Record& record, std::string_view tail) {
  static_assert(std::has_unique_object_representations_v<Record>, "padding would be written to the file");
  const std::size_t size = sizeof(Tag) + sizeof record + tail.size();
  if (chunk_.used + size > chunk_.records.size() && !start_chunk_again()) return;
  char* place = chunk_.records.data() + chunk_.used;
  *place = static_cast<char>(Record::tag);
  std::memcpy(place + sizeof(Tag), &record, sizeof record);
  std::ranges::copy(tail, place + sizeof(Tag) + sizeof record);
  publish(chunk_.used, chunk_.used + size);
}

bool Writer::start_chunk_again() {
  if (!file_.recording() || !file_.append_copy(chunk_)) return false;
  publish(chunk_.used, 0);
  publish(chunk_.sequence, chunk_.sequence + 1);
  return true;
}

void Writer::serve_this_thread() { put(Thread{static_cast<std::uint32_t>(gettid())}); }

void Writer::put_node(const sluice_node& node) {
  put(Node{node.command, now(), node.bytes, id_of(node.name), site_of(node.where), node.memory,
           id_of(node.device), id_of(node.from), id_of(node.to), static_cast<std::uint8_t>(node.kind),
           static_cast<std::uint8_t>(node.access)});
  if (node.source || node.destination)
    put(Pointers{number_of(node.source), number_of(node.destination), node.pageable != 0});
  if (!node.kernel) return;
  put(Launch{number_of(node.kernel)});
  if (known_kernels_.insert(number_of(node.kernel)).second) put_call_stack(number_of(node.kernel));
}

void Writer::put_call_stack(std::uint64_t kernel) {
  std::array<void*, 48> returns{};
  const int frames = backtrace(returns.data(), returns.size());
  std::error_code leaves_it_empty;
  const std::string program = std::filesystem::read_symlink("/proc/self/exe", leaves_it_empty);
  std::uint32_t depth = 0;
  for (void* const address : std::span(returns).first(frames)) {
    Dl_info symbol{};
    void* found = nullptr;
    if (dladdr1(address, &symbol, &found, RTLD_DL_LINKMAP) == 0) continue;
    const auto& module = *static_cast<const link_map*>(found);
    const std::string_view file = module.l_name;
    if (file.find("/libsluice") != file.npos) continue;
    // The call is the instruction before the one that it returns to.
    put(Call{kernel, number_of(address) - 1 - module.l_addr,
             id_of(file.empty() ? program.c_str() : module.l_name), depth++});
  }
}

void Writer::record(const sluice_event& event) {
  switch (event.type) {
    case SLUICE_EVENT_NODE: return put_node(*event.as.node);
    case SLUICE_EVENT_BUILD: {
      const sluice_build& build = *event.as.build;
      return put(Build{build.start_ns, build.end_ns, id_of(build.kernel), id_of(build.device)});
    }
    case SLUICE_EVENT_EDGE: {
      const sluice_edge& edge = *event.as.edge;
      return put(Edge{edge.from, edge.to, edge.range.begin, edge.range.end, edge.memory,
                      static_cast<std::uint16_t>(edge.cause), static_cast<std::uint16_t>(edge.access)});
    }
    case SLUICE_EVENT_BEGIN: return put(Begin{event.as.task->command, now()});
    case SLUICE_EVENT_END: {
      const sluice_task& task = *event.as.task;
      return put(End{task.command, task.device_start_ns, task.device_start_ns ? task.device_end_ns : now(),
                     task.outcome});
    }
    case SLUICE_EVENT_WAIT_BEGIN:
    case SLUICE_EVENT_WAIT_END: {
      const sluice_wait& wait = *event.as.wait;
      return put(
          Wait{wait.command, now(), site_of(wait.where), wait.kind, event.type == SLUICE_EVENT_WAIT_END});
    }
    case SLUICE_EVENT_MEMORY_CREATE:
      return put(Buffer{event.as.memory->memory, event.as.memory->bytes, site_of(event.as.memory->where)});
    case SLUICE_EVENT_MEMORY_NAME: return put(Name{event.as.memory->memory, put_text(event.as.memory->name)});
    case SLUICE_EVENT_ACCESSOR: {
      const sluice_accessor& accessor = *event.as.accessor;
      return put(Accessor{accessor.command, site_of(accessor.where), accessor.memory, accessor.access});
    }
    default: return;
  }
}

TextId Writer::put_text(std::string_view text) {
  text = text.substr(0, longest_text);
  put(Text{static_cast<std::uint32_t>(text.size())}, text);
  return ++texts_;
}

TextId Writer::id_of(const char* text) {
  if (!text || !*text) return 0;
  if (const auto found = text_ids_.find(text); found != text_ids_.end()) return found->second;
  return text_ids_[known_texts_.emplace_back(text)] = put_text(text);
}

DeviceId Writer::id_of(const sluice_device* device) {
  const auto index = static_cast<DeviceId>(std::ranges::find(devices_, device) - devices_.begin());
  if (index == devices_.size()) {
    put(Device{id_of(device->label), id_of(device->name)});
    devices_.push_back(device);
  }
  return index;
}

}  // namespace sluice::journal
