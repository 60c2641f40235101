#include "backends/cuda/stream.hpp"

namespace sluice::backend::cuda {
namespace {

using GraphResource = Resource<CUgraph, &Driver::cuGraphDestroy>;
using ExecutableGraphResource = Resource<CUgraphExec, &Driver::cuGraphExecDestroy>;

class CudaRecording final : public Recording {
 public:
  explicit CudaRecording(ExecutableGraphResource graph) : graph_(std::move(graph)) {}
  NativeHandle native() const override { return to_handle(graph_.get()); }

 private:
  ExecutableGraphResource graph_;
};

}  // namespace

std::unique_ptr<Recording> CudaContext::do_record(Device& device,
                                                  const std::function<void(Stream&)>& enqueue) {
  const Current current(on(device).handle());
  return CudaStream(cuda::create_stream(on(device).handle()), *this, device).capture(enqueue);
}

std::unique_ptr<Recording> CudaStream::capture(const std::function<void(Stream&)>& enqueue) {
  // Relaxed, so that this thread and others may still allocate and build meanwhile.
  check(driver.cuStreamBeginCapture(stream_.get(), CU_STREAM_CAPTURE_MODE_RELAXED), "cuStreamBeginCapture");
  capture_ = Capture::on;
  std::exception_ptr error;
  try {
    enqueue(*this);
  } catch (...) {
    error = std::current_exception();
  }
  CUcontext context = driver_context_.handle();
  CUgraph captured = nullptr;
  const CUresult status = driver.cuStreamEndCapture(stream_.get(), &captured);
  const GraphResource graph(context, captured, captured ? Ownership::runtime : Ownership::application);
  // The application's native work did something that a capture forbids.
  if (status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) return nullptr;
  if (error) std::rethrow_exception(error);
  check(status, "cuStreamEndCapture");
  if (capture_ == Capture::spoiled) return nullptr;

  CUgraphExec executable = nullptr;
  check(driver.cuGraphInstantiateWithFlags(&executable, graph.get(), 0), "cuGraphInstantiate on {}",
        device().info().name);
  return std::make_unique<CudaRecording>(ExecutableGraphResource(context, executable));
}

bool CudaStream::spoils_capture(bool needs_host) {
  if (capture_ == Capture::on && needs_host) capture_ = Capture::spoiled;
  return capture_ == Capture::spoiled;
}

void CudaStream::do_replay(const Recording& recording) {
  const Current current(driver_context_.handle());
  check(driver.cuGraphLaunch(from_handle<CUgraphExec>(recording.native()), stream_.get()),
        "cuGraphLaunch on {}", device().info().name);
}

}  // namespace sluice::backend::cuda
