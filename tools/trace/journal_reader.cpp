#include "journal_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>

#include "call_stack.hpp"
#include "recorder/journal.hpp"

namespace sluice::tool {
namespace {

template <std::size_t size>
std::string text_of(const std::array<char, size>& field) {
  return {field.data(), strnlen(field.data(), size)};
}

[[noreturn]] void refuse_record() { throw Failure("the journal is damaged: a record makes no sense"); }

template <class Enum>
Enum checked(std::uint64_t value) {
  if (value >= names_of(Enum{}).size()) refuse_record();
  return static_cast<Enum>(value);
}

/// Replays the writers' records, one writer after another, into a process.
class Replay {
 public:
  Replay(Process& process, Time to_unix_time) : process_(process), to_unix_time_(to_unix_time) {}

  void start_writer() {
    texts_.assign(1, Text());
    devices_.assign(1, Text());
  }

  void read(std::string_view records) {
    using namespace journal;
    for (rest_ = records; !rest_.empty();) {
      switch (take<Tag>()) {
        case Tag::thread: on(take<Thread>()); break;
        case Tag::text: texts_.emplace_back(take_bytes(take<journal::Text>().size)); break;
        case Tag::device: on(take<Device>()); break;
        case Tag::node: on(take<Node>()); break;
        case Tag::edge: on(take<journal::Edge>()); break;
        case Tag::begin: begins_.push_back(take<Begin>()); break;
        case Tag::end: ends_.push_back(take<End>()); break;
        case Tag::wait: on(take<journal::Wait>()); break;
        case Tag::buffer: on(take<journal::Buffer>()); break;
        case Tag::name: on(take<Name>()); break;
        case Tag::accessor: on(take<journal::Accessor>()); break;
        case Tag::launch: last_command().kernel = take<Launch>().kernel; break;
        case Tag::pointers: on(take<Pointers>()); break;
        case Tag::call: on(take<Call>()); break;
        case Tag::build: on(take<journal::Build>()); break;
        default: refuse_record();
      }
    }
  }

  void finish(std::optional<Time> ended) {
    std::ranges::sort(process_.commands, {}, &Command::id);
    for (const journal::Begin& begin : begins_) {
      if (Command* command = find(begin.command)) {
        command->state = State::running;
        command->start = time_of(begin.time);
      }
    }
    for (const journal::End& end : ends_) {
      if (Command* command = find(end.command)) apply(end, *command);
    }
    const Time last = std::max(latest_, ended.value_or(0));
    for (Command& command : process_.commands) {
      if (command.state == State::running) command.end = last;
    }
    for (Wait& wait : process_.waits) {
      if (!wait.finished) wait.end = last;
    }
    process_.link();
    complete_by_successors();
    see_through_wrappers(process_, stacks_);
  }

 private:
  /// The runtime learns that a device command is complete only when it needs to, so a run that died may not
  /// have recorded that although a successor's end is there.
  void complete_by_successors() {
    for (auto index = static_cast<Index>(process_.commands.size()); index-- > 0;) {
      if (process_.commands[index].state != State::complete) continue;
      for (const Edge& edge : process_.edges_into(index)) {
        Command& earlier = process_.commands[edge.source];
        if (earlier.state != State::running) continue;
        earlier.state = State::complete;
        earlier.end = std::max(earlier.start, process_.commands[index].start);
      }
    }
  }

  std::string_view take_bytes(std::size_t size) {
    if (size > rest_.size()) refuse_record();
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  template <class Record>
  Record take() {
    Record record{};
    take_bytes(sizeof record).copy(reinterpret_cast<char*>(&record), sizeof record);
    return record;
  }

  static Text entry(const std::vector<Text>& table, std::size_t id) {
    if (id >= table.size()) refuse_record();
    return table[id];
  }
  Site site_of(journal::Site site) const { return {entry(texts_, site.file), site.line}; }

  Time time_of(std::uint64_t monotonic) {
    const auto time = static_cast<Time>(monotonic + static_cast<std::uint64_t>(to_unix_time_));
    if (time < 0) refuse_record();
    latest_ = std::max(latest_, time);
    return time;
  }

  Command* find(std::uint64_t id) {
    const auto index = process_.find(id);
    return index ? &process_.commands[*index] : nullptr;
  }

  void apply(const journal::End& end, Command& command) {
    command.end = time_of(end.time);
    if (end.device_start != 0) {
      command.start = time_of(end.device_start);
    } else if (command.state != State::running) {
      command.start = command.end;
    }
    command.end = std::max(command.start, command.end);
    command.state = checked<State>(end.outcome);
  }

  void on(journal::Thread thread) {
    thread_ = thread.id;
    open_waits_.clear();
  }

  void on(journal::Device device) {
    devices_.push_back(entry(texts_, device.label));
    process_.device_names[devices_.back()] = entry(texts_, device.name);
  }

  void on(const journal::Node& node) {
    const Time time = time_of(node.time);
    process_.commands.push_back({.id = node.command,
                                 .kind = checked<Kind>(node.kind),
                                 .access = checked<Access>(node.access),
                                 .memory = node.memory,
                                 .thread = thread_,
                                 .name = entry(texts_, node.name),
                                 .where = site_of(node.where),
                                 .device = entry(devices_, node.device),
                                 .from = entry(devices_, node.from),
                                 .to = entry(devices_, node.to),
                                 .bytes = node.bytes,
                                 .submitted = time,
                                 .start = time,
                                 .end = time});
  }

  Command& last_command() {
    if (process_.commands.empty()) refuse_record();
    return process_.commands.back();
  }

  void on(const journal::Pointers& pointers) {
    Command& copy = last_command();
    copy.source = pointers.source;
    copy.destination = pointers.destination;
    copy.pageable = pointers.pageable != 0;
  }

  /// Of several threads that have submitted a kernel, the last one's stack stays.
  void on(const journal::Call& call) {
    CallStack& stack = stacks_[call.kernel];
    if (call.depth == 0) stack.clear();
    stack.push_back({entry(texts_, call.file), call.address});
  }

  void on(const journal::Build& build) {
    const Time start = time_of(build.start);
    process_.builds.push_back({entry(texts_, build.kernel), entry(devices_, build.device), start,
                               std::max(start, time_of(build.end))});
  }

  void on(const journal::Edge& edge) {
    process_.edges.push_back({edge.from, edge.to, checked<Cause>(edge.cause), checked<Access>(edge.access),
                              edge.memory, edge.begin, edge.end});
  }

  void on(const journal::Wait& wait) {
    if (!wait.ends) {
      open_waits_.push_back(process_.waits.size());
      process_.waits.push_back({checked<WaitKind>(wait.kind), false, thread_, wait.command,
                                site_of(wait.where), time_of(wait.time)});
    } else if (!open_waits_.empty()) {
      Wait& ended = process_.waits[open_waits_.back()];
      open_waits_.pop_back();
      ended.finished = true;
      ended.end = std::max(ended.start, time_of(wait.time));
    }
  }

  void on(const journal::Buffer& record) {
    Buffer& buffer = process_.buffers[static_cast<std::uint32_t>(record.memory)];
    buffer.bytes = record.bytes;
    buffer.where = site_of(record.where);
  }

  void on(journal::Name name) { process_.buffers[name.memory].name = entry(texts_, name.name); }

  void on(const journal::Accessor& accessor) {
    process_.accessors.push_back(
        {accessor.command, accessor.memory, checked<Access>(accessor.access), site_of(accessor.where)});
  }

  Process& process_;
  const Time to_unix_time_;
  Time latest_ = 0;
  std::vector<journal::Begin> begins_;
  std::vector<journal::End> ends_;
  std::map<std::uint64_t, CallStack> stacks_;

  // Of the writer being read.
  std::string_view rest_;
  std::uint32_t thread_ = 0;
  std::vector<Text> texts_, devices_;
  std::vector<std::size_t> open_waits_;
};

template <class T>
bool read_at(std::ifstream& file, std::uint64_t offset, T& into, std::size_t size = sizeof(T)) {
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  return static_cast<bool>(file.read(reinterpret_cast<char*>(&into), static_cast<std::streamsize>(size)));
}

using ChunkKey = std::pair<std::uint32_t, std::uint32_t>;

/// Offsets by writer and sequence. Where a writer died while copying its chunk, the original comes first.
std::map<ChunkKey, std::uint64_t> index_chunks(std::ifstream& file, journal::Chunk& scratch) {
  std::map<ChunkKey, std::uint64_t> offsets;
  for (std::uint64_t offset = journal::chunk_bytes;
       read_at(file, offset, scratch, offsetof(journal::Chunk, records)); offset += journal::chunk_bytes) {
    if (scratch.used != 0) offsets.try_emplace({scratch.writer, scratch.sequence}, offset);
  }
  return offsets;
}

Process describe(const journal::Header& header) {
  Process process;
  process.pid = header.pid;
  if (header.rank >= 0) process.rank = header.rank;
  process.host = text_of(header.host);
  process.program = text_of(header.program);
  process.runtime_version = text_of(header.runtime_version);
  if (header.stop == journal::Stop::limit_reached) process.cut_short = "the journal reached its --limit";
  if (header.stop == journal::Stop::write_failed) process.cut_short = "the journal could not be written";
  return process;
}

}  // namespace

Process read_journal(const std::filesystem::path& path, std::optional<Time> ended) {
  std::ifstream file(path, std::ios::binary);
  journal::Header header{};
  if (!read_at(file, 0, header) || header.magic != journal::magic)
    throw Failure("not a journal of sluice-trace");
  if (header.version != journal::version) {
    throw Failure(fmt::format("the journal has format version {}; this sluice-trace reads version {}",
                              header.version, journal::version));
  }

  Process process = describe(header);
  Replay replay(process, header.to_unix_time);
  const auto chunk = std::make_unique<journal::Chunk>();
  std::optional<ChunkKey> expected;
  for (const auto& [key, offset] : index_chunks(file, *chunk)) {
    const bool follows = key.second == 0 || key == expected;
    if (!follows || !read_at(file, offset, *chunk) || chunk->sequence != key.second) {
      if (process.cut_short.empty())
        process.cut_short = "part of the journal is missing, or was being written";
      continue;
    }
    if (chunk->used > chunk->records.size()) refuse_record();
    if (key.second == 0) replay.start_writer();
    replay.read({chunk->records.data(), chunk->used});
    expected = ChunkKey(key.first, key.second + 1);
  }
  replay.finish(process.cut_short.empty() ? ended : std::nullopt);
  return process;
}

}  // namespace sluice::tool
