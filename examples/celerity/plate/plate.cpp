// Heat spreading over a plate, on all the devices of all MPI ranks.
//
//   mpirun -n 4 celerity-plate
//
// Celerity splits each kernel among the ranks. From the range mappers it works out which rows a rank needs of
// its neighbours, and sends them. Each rank compares the whole result with a serial loop.

#include <celerity.h>

#include <cstdio>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t side = 256;
constexpr int steps = 40;

/// Whole numbers, so that every device gives the same result.
using Heat = int;

Heat initial_heat(std::size_t row, std::size_t column) {
  return static_cast<Heat>((row * 31 + column * 17) % 1000) * 1000;
}

/// `at(row, column)` is the heat a step ago. The edges keep theirs.
template <typename At>
Heat next_heat(std::size_t row, std::size_t column, At at) {
  if (row == 0 || column == 0 || row == side - 1 || column == side - 1) return at(row, column);
  return (4 * at(row, column) + at(row - 1, column) + at(row + 1, column) + at(row, column - 1) +
          at(row, column + 1)) /
         8;
}

std::vector<Heat> solve_serially() {
  std::vector<Heat> now(side * side);
  std::vector<Heat> next(side * side);
  for (std::size_t i = 0; i < now.size(); ++i) now[i] = initial_heat(i / side, i % side);
  const auto at = [&](std::size_t row, std::size_t column) { return now[row * side + column]; };
  for (int step = 0; step < steps; ++step) {
    for (std::size_t i = 0; i < now.size(); ++i) next[i] = next_heat(i / side, i % side, at);
    now.swap(next);
  }
  return now;
}

std::vector<Heat> solve_on_all_ranks() {
  const celerity::range<2> plate(side, side);
  celerity::queue queue;
  celerity::buffer<Heat, 2> now(plate);
  celerity::buffer<Heat, 2> next(plate);

  queue.submit([&](celerity::handler& group) {
    const celerity::accessor out(now, group, celerity::access::one_to_one(), celerity::write_only,
                                 celerity::no_init);
    group.parallel_for<class heat_up>(
        plate, [=](celerity::item<2> cell) { out[cell] = initial_heat(cell[0], cell[1]); });
  });
  for (int step = 0; step < steps; ++step) {
    queue.submit([&](celerity::handler& group) {
      const celerity::accessor in(now, group, celerity::access::neighborhood<2>({1, 1}), celerity::read_only);
      const celerity::accessor out(next, group, celerity::access::one_to_one(), celerity::write_only,
                                   celerity::no_init);
      group.parallel_for<class spread>(plate, [=](celerity::item<2> cell) {
        out[cell] = next_heat(cell[0], cell[1],
                              [&](std::size_t row, std::size_t column) { return in[{row, column}]; });
      });
    });
    std::swap(now, next);
  }

  const auto result = queue.fence(now).get();
  return {result.get_data(), result.get_data() + plate.size()};
}

}  // namespace

int main() {
  const bool is_right = solve_on_all_ranks() == solve_serially();
  std::puts(is_right ? "the result equals the serial one" : "the result DIFFERS from the serial one");
  return is_right ? 0 : 1;
}
