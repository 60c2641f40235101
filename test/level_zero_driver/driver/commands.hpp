#pragma once

#include "engine.hpp"
#include "memory.hpp"

namespace test_driver {

/// What queues and lists have in common. Only a queue and an immediate list have an engine.
struct Submitter : Object {
  const QueueGroup* group = nullptr;
  std::unique_ptr<Engine> engine;
  bool synchronous = false;
};

struct Queue : Submitter {
  static constexpr const char* name = "command queue";
};

struct List : Submitter {
  static constexpr const char* name = "command list";

  bool closed = false;
  std::vector<Command> recorded;
};

/// Builds one command, checking that the list may use each thing that it names.
class Appender {
 public:
  explicit Appender(ze_command_list_handle_t list, ze_event_handle_t signal = nullptr,
                    std::uint32_t wait_count = 0, ze_event_handle_t* waits = nullptr);

  const List& list() const { return list_; }
  Command& command() { return command_; }

  void use(Object& object);
  std::shared_ptr<Event> use_event(ze_event_handle_t handle);
  /// Null for ordinary host memory.
  Allocation* use_memory(const void* pointer, std::size_t bytes);

  void append(std::function<void()> work = {});

 private:
  List& list_;
  Command command_;
};

void serve_transfers(ze_command_list_dditable_t& table);
void serve_launches(ze_command_list_dditable_t& table);

}  // namespace test_driver
