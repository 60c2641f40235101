"""What compare.py measures: each row is a case of Sluice's and what it is held against."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    """One case of one program."""
    program: str
    case: str
    selector: str = ""  # ONEAPI_DEVICE_SELECTOR
    with_dpcpp: bool = False  # needs DPC++'s libraries and its OpenCL CPU runtime


@dataclass(frozen=True)
class Row:
    sluice: Run
    peers: dict


MICROSECOND_CASES = """chain independent wavefront readers usm_in_order usm_events round_trip host_task_chain
    kernel_host_ping_pong host_accessor blocked_backlog buffer_churn threads""".split()
KERNEL_CASES = """tiled_matmul tree_reduction group_scan sub_group_softmax transpose tiled_nbody local_histogram
    bitonic_sort option_prices mandelbrot guarded_stencil hierarchical_blur""".split()


def on_tbb(program, case):
    return Run(program, case, "tbb:*")


def dpcpp(program, case):
    return {"DPC++": Run(f"{program}-dpcpp", case, "opencl:cpu", with_dpcpp=True)}


def task_runtimes(case):
    return {name: Run(name.lower(), case) for name in ("OpenMP", "StarPU", "Taskflow")}


def overhead_row(case):
    peers = dpcpp("overhead", case)
    if case in ("chain", "independent", "wavefront", "cholesky"):
        peers |= task_runtimes(case)
    if case in ("triad", "dot"):
        peers["TBB"] = Run("tbb", case)
    if case == "tiled_matmul":
        peers["OpenCL C"] = Run("opencl", case)
    return Row(on_tbb("overhead", case), peers)


def raw_rows(backend, name, cases):
    return [Row(Run("device", case, f"{backend}:*"), {name: Run(backend, case)}) for case in cases]


SUITES = {
    "overhead": ("the TBB device against DPC++, OpenMP, StarPU, Taskflow and plain TBB", [
        overhead_row(case) for case in [*MICROSECOND_CASES, "triad", "dot", "tiled_matmul", "cholesky"]]),
    "scaling": ("for many cores: Cholesky, the smallest task, submitting threads, a TBB pipeline", [
        Row(on_tbb("tasks", "cholesky_64"), task_runtimes("cholesky_64")),
        Row(on_tbb("tasks", "smallest_task"), task_runtimes("smallest_task") | dpcpp("tasks", "smallest_task")),
        Row(on_tbb("load", "submit_8_threads"), {"1 thread": on_tbb("load", "submit_1_thread")}),
        Row(on_tbb("pipeline", "pipeline"), {"TBB": on_tbb("pipeline", "pipeline_tbb")}),
        Row(on_tbb("pipeline", "pipeline_two_arenas"), {"TBB": on_tbb("pipeline", "pipeline_tbb")})]),
    "kernels": ("kernels written for GPUs, as vector code on the TBB device, against DPC++", [
        Row(on_tbb("kernels", case), dpcpp("kernels", case)) for case in KERNEL_CASES]),
    "load": ("ten million commands, busy cores, a backlog of a million, and replay", [
        Row(on_tbb("load", "peak_memory"), {}),
        Row(on_tbb("load", "crowded_step"), {"idle cores": on_tbb("load", "idle_step")}),
        Row(on_tbb("load", "backlog_memory"), {}),
        Row(on_tbb("load", "backlog_1m"), {"100,000": on_tbb("load", "backlog_100k")}),
        Row(on_tbb("load", "replay"), {"submitting": on_tbb("overhead", "chain")})]),
    "growth": ("the cost of a command among ten times as many buffers, queues, accessors or nodes", [
        Row(Run("growth", case), {}) for case in """evictions idle_queues finished_sub_buffers readers_before_tiles
            accessors_in_a_group recorded_nodes""".split()]),
    "soak": ("growth of memory over 100 million commands from 8 threads on two backends", [
        Row(Run("load", "soak"), {})]),
    "cuda": ("the CUDA backend against the Driver API",
             raw_rows("cuda", "raw CUDA", ["kernel_chain", "in_order_chain", "submit_and_wait", "submit_and_read",
                                           "replay", "upload"])),
    "opencl": ("the OpenCL backend against raw OpenCL, on the first device",
               raw_rows("opencl", "raw OpenCL", ["kernel_chain", "submit_and_wait", "upload"])),
    "same-device-kernels": ("the cases of `kernels` on Intel's OpenCL CPU runtime, against DPC++ on the same", [
        Row(Run("kernels", case, "opencl:cpu", with_dpcpp=True), dpcpp("kernels", case)) for case in KERNEL_CASES]),
    "same-device": ("C++ kernels on Intel's OpenCL CPU runtime, against DPC++ on the same", [
        Row(Run("overhead-offload", case, "opencl:cpu", with_dpcpp=True), dpcpp("overhead", case))
        for case in [*MICROSECOND_CASES, "triad", "tiled_matmul"]]),
}
