// The task graphs with Taskflow. It knows no data, so the edges are worked out here; the time covers
// building the graph and then running it.

#include <taskflow/taskflow.hpp>

#include <deque>

#include "../task_cases.hpp"
#include "host_arrays.hpp"

namespace {

tf::Executor& executor() {
  static tf::Executor instance{bench::cpu_count()};
  return instance;
}

template <class T>
class TaskflowTasks {
  struct Record {
    T* values;
    tf::Task writer;
    std::vector<tf::Task> readers;
  };

 public:
  using Data = Record*;

  Data make(std::size_t count) { return &records_.emplace_back(Record{arrays_.add(count), {}, {}}); }

  template <class Body, class... In>
  void submit(Body body, Data out, In... in) {
    tf::Task task = flow_.emplace([body, out = out->values, ... in = in->values] { body(out, in...); });
    if (out->readers.empty()) follow_writer(task, *out);
    for (tf::Task& reader : out->readers) reader.precede(task);
    out->readers.clear();
    out->writer = task;
    ((follow_writer(task, *in), in->readers.push_back(task)), ...);
  }

  template <class F>
  void run(F submit_all) {
    submit_all();
    executor().run(flow_).get();
    flow_.clear();
    for (Record& record : records_) record = {record.values, {}, {}};
  }

  const T* read(Data data) { return data->values; }

 private:
  static void follow_writer(tf::Task task, Record& record) {
    if (!record.writer.empty()) record.writer.precede(task);
  }

  bench::HostArrays<T> arrays_;
  std::deque<Record> records_;
  tf::Taskflow flow_;
};

}  // namespace

int main(int argc, char** argv) { return bench::run_cases(argc, argv, bench::task_cases<TaskflowTasks>()); }
