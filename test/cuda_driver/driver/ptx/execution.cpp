#include "execution.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <mutex>
#include <span>
#include <utility>

namespace cuda_test_driver::ptx {
namespace {

constexpr std::size_t warp_size = 32;

struct Thread {
  enum class State { running, at_barrier, in_warp_step, ended };

  Word read(const Operand& operand) const {
    const Word value = (operand.index < 0 ? 0 : registers[operand.index]) + operand.constant;
    return operand.is_negated ? ~value : value;
  }
  void write(const Operand& operand, Word value) { registers[operand.index] = value; }

  State state = State::running;
  const Instruction* next = nullptr;
  std::vector<Word> registers;
  std::vector<std::byte> local;
};

class Grid {
  using State = Thread::State;

 public:
  Grid(Module& module, const Kernel& kernel, Launch& launch)
      : kernel_(kernel),
        launch_(launch),
        dynamic_begin_((kernel.shared_bytes + 127) / 128 * 128),
        shared_(dynamic_begin_ + launch.dynamic_shared_bytes),
        threads_(std::size_t{launch.block[0]} * launch.block[1] * launch.block[2],
                 {.registers = std::vector<Word>(kernel.registers),
                  .local = std::vector<std::byte>(kernel.local_bytes)}) {
    for (std::vector<std::byte>& variable : module.variables)
      regions_.push_back({reinterpret_cast<Word>(variable.data()), variable.size(), variable.data()});
  }

  void run_block(Word x, Word y, Word z) {
    std::ranges::fill(shared_, std::byte{0xCD});
    const auto [width, height, depth] = launch_.block;
    for (Word id = 0; Thread& thread : threads_) {
      const std::array<Word, special_registers.size()> specials{id % width,
                                                                id / width % height,
                                                                id / width / height,
                                                                width,
                                                                height,
                                                                depth,
                                                                x,
                                                                y,
                                                                z,
                                                                launch_.grid[0],
                                                                launch_.grid[1],
                                                                launch_.grid[2],
                                                                id % warp_size,
                                                                dynamic_begin_};
      std::ranges::copy(specials, thread.registers.begin());
      thread.state = State::running;
      thread.next = kernel_.instructions.data();
      ++id;
    }
    while (!all_are(threads_, State::ended)) {
      // The last thread goes first, so that a missing barrier shows.
      for (auto thread = threads_.rbegin(); thread != threads_.rend(); ++thread) take_turn(*thread);
      for (std::size_t first = 0; first < threads_.size(); first += warp_size)
        step_warp(std::span(threads_).subspan(first, std::min(warp_size, threads_.size() - first)));
      if (std::ranges::count(threads_, State::running, &Thread::state) != 0) continue;
      if (!all_are(threads_, State::at_barrier))
        fail(Fault::Kind::other, "threads wait for each other at different places");
      for (Thread& thread : threads_) {
        if (thread.state == State::at_barrier) thread.state = State::running;
      }
    }
  }

 private:
  [[noreturn]] void fail(Fault::Kind kind, const std::string& what) const {
    throw Fault{kind, what + ", in " + kernel_.name};
  }

  /// Those that have ended do not count.
  static bool all_are(std::span<const Thread> threads, State state) {
    return std::ranges::all_of(
        threads, [&](const Thread& each) { return each.state == state || each.state == State::ended; });
  }

  /// A turn is short, since one thread may spin until another has done something.
  void take_turn(Thread& thread) {
    for (int step = 0; step < 4096 && thread.state == State::running; ++step) {
      const Instruction& instruction = *thread.next++;
      if ((thread.read(instruction.guard) & 1) != 0) execute(thread, instruction);
    }
  }

  void execute(Thread& thread, const Instruction& instruction) {
    using Kind = Instruction::Kind;
    switch (instruction.kind) {
      case Kind::arithmetic:
        return thread.write(instruction.results[0], compute(instruction, sources_of(thread, instruction)));
      case Kind::pack:
      case Kind::unpack: return repack(thread, instruction);
      case Kind::load:
      case Kind::store: return transfer(thread, instruction);
      case Kind::atomic: return update(thread, instruction);
      case Kind::branch: thread.next = &kernel_.instructions[instruction.sources[0].constant]; return;
      case Kind::barrier: thread.state = State::at_barrier; return;
      case Kind::warp: thread.state = State::in_warp_step; return;
      case Kind::exit: thread.state = State::ended; return;
      case Kind::nothing: return;
      case Kind::trap: fail(Fault::Kind::trap, "a trap");
      case Kind::unknown: fail(Fault::Kind::other, "the test driver does not model " + instruction.opcode);
    }
  }

  static Sources sources_of(const Thread& thread, const Instruction& instruction) {
    Sources values{};
    for (std::size_t index = 0; index < instruction.sources.size(); ++index)
      values.at(index) = thread.read(instruction.sources[index]);
    return values;
  }

  static Word compute(const Instruction& instruction, const Sources& values) {
    if (instruction.rounding == FE_TONEAREST) return instruction.arithmetic(instruction, values);
    std::fesetround(instruction.rounding);
    const Word result = instruction.arithmetic(instruction, values);
    std::fesetround(FE_TONEAREST);
    return result;
  }

  static void repack(Thread& thread, const Instruction& instruction) {
    const auto source_bits = static_cast<unsigned>(instruction.type.bits / instruction.sources.size());
    Word whole = 0;
    for (unsigned shift = 0; const Operand& part : instruction.sources)
      whole |= truncated(thread.read(part), source_bits) << std::exchange(shift, shift + source_bits);
    for (std::size_t index = 0; index < instruction.results.size(); ++index)
      thread.write(instruction.results[index],
                   whole >> (index * instruction.type.bits / instruction.results.size()));
  }

  std::byte* locate(Thread& thread, const Instruction& instruction, std::size_t bytes) {
    Word address = thread.read(instruction.sources[0]);
    if (address % bytes != 0) fail(Fault::Kind::other, "a misaligned " + instruction.opcode);
    const Space space =
        instruction.space != Space::global ? instruction.space : static_cast<Space>(address >> 56);
    if (space == Space::shared || space == Space::local || space == Space::parameter) {
      std::vector<std::byte>& memory = space == Space::shared  ? shared_
                                       : space == Space::local ? thread.local
                                                               : launch_.parameters;
      address = truncated(address, 32);
      if (address + bytes <= memory.size()) return &memory[address];
    } else {
      const auto holds = [&](const Region& region) {
        return address >= region.address && address + bytes <= region.address + region.bytes;
      };
      const auto known = std::ranges::find_if(regions_, holds);
      const Region& region =
          known != regions_.end() ? *known : regions_.emplace_back(launch_.find_region(address));
      if (holds(region)) return region.storage + (address - region.address);
    }
    fail(Fault::Kind::address, instruction.opcode + " is of memory that the thread cannot reach");
  }

  void transfer(Thread& thread, const Instruction& instruction) {
    const bool loads = instruction.kind == Instruction::Kind::load;
    const std::span values =
        loads ? std::span(instruction.results) : std::span(instruction.sources).subspan(1);
    const std::size_t bytes = instruction.type.bits / 8;
    std::byte* place = locate(thread, instruction, bytes * values.size());
    for (const Operand& operand : values) {
      Word value = thread.read(operand);
      loads ? std::memcpy(&value, place, bytes) : std::memcpy(place, &value, bytes);
      if (loads) thread.write(operand, extended(value, instruction.type));
      place += bytes;
    }
  }

  void update(Thread& thread, const Instruction& instruction) {
    static std::mutex among_streams;
    const std::size_t bytes = instruction.type.bits / 8;
    std::byte* place = locate(thread, instruction, bytes);
    Sources values = sources_of(thread, instruction);
    const std::lock_guard lock(among_streams);
    values[0] = 0;
    std::memcpy(values.data(), place, bytes);
    const Word result = compute(instruction, values);
    std::memcpy(place, &result, bytes);
    if (!instruction.results.empty()) thread.write(instruction.results[0], values[0]);
  }

  /// Masks are taken to name the whole warp.
  static void step_warp(std::span<Thread> warp) {
    if (!all_are(warp, State::in_warp_step)) return;
    // What a lane offers that is not there.
    std::array<Word, warp_size> offered;
    offered.fill(0xCDCDCDCD);
    Word present = 0;
    Word ballot = 0;
    for (std::size_t lane = 0; lane < warp.size(); ++lane) {
      if (warp[lane].state == State::ended) continue;
      offered[lane] = warp[lane].read(warp[lane].next[-1].sources[0]);
      present |= Word{1} << lane;
      ballot |= (offered[lane] & 1) << lane;
    }
    for (std::size_t lane = 0; lane < warp.size(); ++lane) {
      Thread& thread = warp[lane];
      if (thread.state == State::ended) continue;
      thread.state = State::running;
      const Instruction& instruction = thread.next[-1];
      if (instruction.results.empty()) continue;
      const auto is = [&](const char* mode) { return instruction.opcode.find(mode) != std::string::npos; };
      if (is("vote")) {
        thread.write(instruction.results[0], is(".ballot") ? ballot
                                             : is(".all")  ? ballot == present
                                                           : ballot != 0);
        continue;
      }
      const Word operand = thread.read(instruction.sources[1]) % warp_size;
      const Word source = is(".up")     ? lane - operand
                          : is(".down") ? lane + operand
                          : is(".bfly") ? lane ^ operand
                                        : operand;
      thread.write(instruction.results[0], offered[source < warp_size ? source : lane]);
      if (instruction.results.size() > 1) thread.write(instruction.results[1], source < warp_size);
    }
  }

  const Kernel& kernel_;
  Launch& launch_;
  std::size_t dynamic_begin_;
  std::vector<std::byte> shared_;
  std::vector<Thread> threads_;
  std::vector<Region> regions_;
};

}  // namespace

void run(Module& module, const Kernel& kernel, Launch& launch) {
  Grid grid(module, kernel, launch);
  for (Word z = 0; z < launch.grid[2]; ++z) {
    for (Word y = 0; y < launch.grid[1]; ++y) {
      for (Word x = 0; x < launch.grid[0]; ++x) grid.run_block(x, y, z);
    }
  }
}

}  // namespace cuda_test_driver::ptx
