#pragma once

#include "core/device/device_impl.hpp"
#include "graph/work.hpp"

namespace sycl::detail {

/// Work for a queue's device, written once for all backends: on the TBB device, where a command has no
/// lane, it goes to a stream that works on the calling thread.
class device_work : public sluice::graph::Work {
 public:
  explicit device_work(const device_impl& device) : device_(device.native()) {}

  void run(sluice::backend::Stream* stream) final { enqueue(stream ? *stream : host_stream()); }
  void describe(sluice::graph::Description& description) const override {
    description.facts.device = &device_;
  }

 protected:
  virtual void enqueue(sluice::backend::Stream& stream) = 0;

 private:
  sluice::backend::Stream& host_stream() const {
    static sluice::backend::Stream* const stream = [&] {
      sluice::backend::Device* const only = &device_;
      sluice::backend::Context* context = device_.platform().create_context({&only, 1}).release();
      return context->create_stream(device_, sluice::backend::StreamTiming::off).release();
    }();
    return *stream;
  }

  sluice::backend::Device& device_;
};

}  // namespace sycl::detail
