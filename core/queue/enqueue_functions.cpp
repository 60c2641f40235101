#include <sycl/ext/oneapi/experimental/enqueue_functions.hpp>

namespace sycl::ext::oneapi::experimental {

using sycl::detail::command_target;

void memcpy(command_target target, void* destination, const void* source, std::size_t bytes) {
  target.add([&](handler& group) { group.memcpy(destination, source, bytes); });
}

void memset(command_target target, void* pointer, int value, std::size_t bytes) {
  target.add([&](handler& group) { group.memset(pointer, value, bytes); });
}

void prefetch(command_target target, const void* pointer, std::size_t bytes) {
  target.add([&](handler& group) { group.prefetch(pointer, bytes); });
}

void mem_advise(command_target target, const void* pointer, std::size_t bytes, int advice) {
  target.add([&](handler& group) { group.mem_advise(pointer, bytes, advice); });
}

void barrier(command_target target) {
  target.add([](handler& group) { group.ext_oneapi_barrier(); });
}

void partial_barrier(command_target target, const std::vector<event>& awaited) {
  target.add([&](handler& group) { group.ext_oneapi_barrier(awaited); });
}

void execute_graph(command_target target, const command_graph<graph_state::executable>& graph) {
  target.add([&](handler& group) { group.ext_oneapi_graph(graph); });
}

}  // namespace sycl::ext::oneapi::experimental
