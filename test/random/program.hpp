#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "test/random/targets.hpp"

namespace random_programs {

using Grid = sycl::buffer<Word, 2>;
using Words = std::vector<Word>;
using sycl::access_mode;

/// What the threads of one run have in common.
struct Shared {
  std::vector<Target>& targets;
  /// Only read.
  Grid& constant;
  const Words& constant_model;
  /// Only added to, so that the threads' order does not matter.
  Grid& tally;
};

/// One thread's random commands on buffers of its own, each mirrored at once in a serial model.
class Program {
 public:
  Program(const Shared& shared, unsigned seed) : shared_(shared), random_(seed) {
    for (std::size_t index = 0; index < 4; ++index) add_object(index);
  }

  void step() {
    switch (pick(16)) {
      case 0: return fill();
      case 1: return copy();
      case 2: return upload();
      case 3: return download();
      case 4:
      case 5: return host_task();
      case 6: return add_to_tally();
      case 7: return holding_ ? kernel() : inspect();
      case 8: return holding_ ? kernel() : work_behind_an_accessor();
      case 9: return holding_ || pick(4) != 0 ? kernel() : last_.wait();
      default: return kernel();
    }
  }

  /// Destroys the buffers and checks everything that came back. Returns what it added to the tally.
  Words finish() {
    for (Object& object : objects_) {
      object.buffer.reset();
      EXPECT_EQ(object.home, object.model) << "after write-back";
    }
    for (Download& each : downloads_) {
      each.done.wait();
      EXPECT_EQ(each.seen, each.expected) << "in a copy to the host";
    }
    return tally_model_;
  }

 private:
  struct Object {
    Words home = Words(rows * columns);
    Words model;
    std::optional<Grid> buffer;
  };

  /// A range of a buffer or of a sub-buffer.
  struct Window {
    Grid view;
    sycl::range<2> size;
    sycl::id<2> offset;
    /// The model of the view's first element.
    Word* model;

    Word first() const { return static_cast<Word>(offset[0] * columns + offset[1]); }
    Word& model_at(sycl::id<2> at) const { return model[first() + at[0] * columns + at[1]]; }

    template <access_mode Mode, sycl::target Where = sycl::target::device>
    auto access(sycl::handler& group, bool no_init = false) {
      return sycl::accessor<Word, 2, Mode, Where>(view, group, size, offset, properties(no_init));
    }
  };

  struct Download {
    Words seen;
    Words expected;
    sycl::event done;
  };

  static sycl::property_list properties(bool no_init) {
    return no_init ? sycl::property_list(sycl::no_init) : sycl::property_list();
  }

  template <class Visit>
  static void for_each(sycl::range<2> size, Visit visit) {
    for (std::size_t row = 0; row < size[0]; ++row) {
      for (std::size_t column = 0; column < size[1]; ++column) visit(sycl::id<2>(row, column));
    }
  }

  std::size_t pick(std::size_t count) { return random_() % count; }
  Word salt() { return static_cast<Word>(random_()); }

  // Each kind of host storage in turn.
  void add_object(std::size_t index) {
    Object& object = objects_.emplace_back();
    for (Word& word : object.home) word = salt();
    object.model = object.home;
    const sycl::range<2> size(rows, columns);
    if (index == 0) object.buffer.emplace(object.home.data(), size);
    if (index == 1) object.buffer.emplace(object.home.data(), size, sycl::property::buffer::use_host_ptr());
    if (index == 2) object.buffer.emplace(static_cast<const Word*>(object.home.data()), size);
    if (index == 3) object.buffer.emplace(size);
    if (index < 2) return;
    object.buffer->set_final_data(object.home.data());
    fill({*object.buffer, {index == 2 ? 1 : rows, columns}, {0, 0}, object.model.data()});
  }

  sycl::range<2> any_size() { return {1 + pick(rows), pick(2) == 0 ? columns : 1 + pick(columns)}; }

  Window window_in(Grid& buffer, Word* model, sycl::range<2> size) {
    const bool whole = pick(3) == 0;
    const std::size_t view_rows = whole ? rows : size[0] + pick(rows - size[0] + 1);
    const std::size_t first_row = pick(rows - view_rows + 1);
    return {whole ? buffer : Grid(buffer, {first_row, 0}, {view_rows, columns}),
            size,
            {pick(view_rows - size[0] + 1), pick(columns - size[1] + 1)},
            model + first_row * columns};
  }
  Window window_in(Object& object, sycl::range<2> size) {
    return window_in(*object.buffer, object.model.data(), size);
  }
  Window any_window() { return window_in(objects_[pick(objects_.size())], any_size()); }

  /// A window to write, and one of the same size in another buffer to read.
  std::pair<Window, Window> any_pair() {
    const sycl::range<2> size = any_size();
    const std::size_t to = pick(objects_.size());
    const std::size_t from = pick(objects_.size());
    return {window_in(objects_[to], size),
            from != to ? window_in(objects_[from], size) : constant_window(size)};
  }
  Window constant_window(sycl::range<2> size) {
    return window_in(shared_.constant, const_cast<Word*>(shared_.constant_model.data()), size);
  }

  template <class Group>
  void submit(Group group) {
    Target& target = shared_.targets[pick(shared_.targets.size())];
    const bool follows = pick(8) == 0;
    last_ = target.queue.submit([&](sycl::handler& handler) {
      if (follows) handler.depends_on(last_);
      group(handler, target);
    });
  }

  static void blend_model(const Window& to, const Window& from, Word keep, Word added) {
    for_each(to.size, [&](sycl::id<2> at) {
      to.model_at(at) = blend(to.model_at(at), from.model_at(at), keep, added);
    });
  }

  void kernel(Window to, Window from, Word keep) {
    const Word added = salt();
    submit([&](sycl::handler& group, Target& target) {
      const auto out = to.access<access_mode::read_write>(group, keep == 0);
      const auto in = from.access<access_mode::read>(group);
      if (!target.kernel) {
        return group.parallel_for(to.size,
                                  [=](sycl::id<2> at) { out[at] = blend(out[at], in[at], keep, added); });
      }
      group.set_args(out, in, to.first(), from.first(), keep, added);
      // One work-group size, since PoCL compiles a kernel again for each.
      group.parallel_for(sycl::nd_range<2>(to.size, {1, 1}), *target.kernel);
    });
    blend_model(to, from, keep, added);
  }
  void kernel() {
    const auto [to, from] = any_pair();
    kernel(to, from, pick(3) == 0 ? 0 : 31);
  }

  void add_to_tally() {
    const sycl::range<2> size = any_size();
    kernel(window_in(shared_.tally, tally_model_.data(), size), constant_window(size), 1);
  }

  void host_task() {
    std::pair<Window, Window> windows = any_pair();
    const Word keep = pick(3) == 0 ? 0 : 17;
    const Word added = salt();
    submit([&](sycl::handler& group, Target&) {
      const auto out =
          windows.first.access<access_mode::read_write, sycl::target::host_task>(group, keep == 0);
      const auto in = windows.second.access<access_mode::read, sycl::target::host_task>(group);
      group.host_task([=] {
        for_each(out.get_range(), [&](sycl::id<2> at) { out[at] = blend(out[at], in[at], keep, added); });
      });
    });
    blend_model(windows.first, windows.second, keep, added);
  }

  void fill(Window to) {
    const Word value = salt();
    submit([&](sycl::handler& group, Target&) { group.fill(to.access<access_mode::write>(group), value); });
    for_each(to.size, [&](sycl::id<2> at) { to.model_at(at) = value; });
  }
  void fill() { fill(any_window()); }

  void copy() {
    std::pair<Window, Window> windows = any_pair();
    submit([&](sycl::handler& group, Target&) {
      group.copy(windows.second.access<access_mode::read>(group),
                 windows.first.access<access_mode::write>(group));
    });
    blend_model(windows.first, windows.second, 0, 0);
  }

  void upload() {
    Window to = any_window();
    const std::shared_ptr<Word[]> words(new Word[to.size.size()]);
    Word* next = words.get();
    for_each(to.size, [&](sycl::id<2> at) { *next++ = to.model_at(at) = salt(); });
    submit([&](sycl::handler& group, Target&) { group.copy(words, to.access<access_mode::write>(group)); });
  }

  void download() {
    Window from = any_window();
    Download& each = downloads_.emplace_back();
    each.seen.resize(from.size.size());
    for_each(from.size, [&](sycl::id<2> at) { each.expected.push_back(from.model_at(at)); });
    submit([&](sycl::handler& group, Target&) {
      group.copy(from.access<access_mode::read>(group), each.seen.data());
    });
    each.done = last_;
  }

  void inspect() {
    Window window = any_window();
    const sycl::host_accessor seen(window.view, window.size, window.offset, sycl::read_only);
    Words expected;
    for_each(window.size, [&](sycl::id<2> at) { expected.push_back(window.model_at(at)); });
    EXPECT_EQ(Words(seen.begin(), seen.end()), expected) << "in a host accessor";
  }

  // The accessor's writes come first in the model, and last in time.
  void work_behind_an_accessor() {
    Window window = any_window();
    const Word keep = pick(3) == 0 ? 0 : 13;
    const Word added = salt();
    const sycl::host_accessor held(window.view, window.size, window.offset, properties(keep == 0));
    for_each(window.size,
             [&](sycl::id<2> at) { window.model_at(at) = blend(window.model_at(at), 0, keep, added); });
    holding_ = true;
    for (std::size_t steps = pick(6); steps > 0; --steps) step();
    holding_ = false;
    for (Word& word : held) word = blend(word, 0, keep, added);
  }

  Shared shared_;
  std::mt19937 random_;
  std::deque<Object> objects_;
  std::deque<Download> downloads_;
  Words tally_model_ = Words(rows * columns);
  sycl::event last_;
  bool holding_ = false;
};

}  // namespace random_programs
