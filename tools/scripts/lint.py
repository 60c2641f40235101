"""Checks the sources: format, layers, folders, public headers, and clang-tidy with the compiler's warnings as errors.

Run it through `tools/dev lint`, which configures the build whose compile commands it reads.
"""

import argparse
import concurrent.futures
import graphlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["support", "backends", "graph", "memory", "core", "interop", "tools"]
PUBLIC_FOLDERS = [ROOT / "core/include", ROOT / "interop/include"]
PUBLIC_FLAGS = [f"-I{folder}" for folder in PUBLIC_FOLDERS]
# clang 22 reports a deprecated call inside libstdc++ 12's std::stable_sort. The g++ build refuses our own.
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-deprecated-declarations"]
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
DEPENDENCY_HEADER = re.compile(r"\S*/(?:(?:oneapi/tbb|spdlog|fmt|boost|CL|level_zero)/\S+|cuda\.h|nvrtc\.h)")


def run(*command):
    """What the command printed if it failed; otherwise nothing."""
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    return (result.stdout or f"{shlex.join(map(str, command))} failed\n") if result.returncode else ""


def project_files():
    names = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.cpp", "*.hpp", "*.c", "*.h",
         ":!test/compatibility/[0-9]*"],  # What a release left is never edited.
        cwd=ROOT, text=True)
    return [ROOT / name for name in names.split("\0") if (ROOT / name).is_file()]


def included_files(file):
    """The project's own files that this one includes directly."""
    for name in INCLUDE.findall(file.read_text()):
        candidates = (folder / name for folder in [file.parent, ROOT, *PUBLIC_FOLDERS])
        found = next((path for path in candidates if path.is_file()), None)
        if found and found.resolve().is_relative_to(ROOT):
            yield found.resolve()


def is_public(file):
    return any(file.is_relative_to(folder) for folder in PUBLIC_FOLDERS)


def layer_fault(file, included):
    own, other = (path.relative_to(ROOT).parts[0] for path in (file, included))
    if own == "test":
        return None
    if is_public(file) and not is_public(included):
        return "a public header includes a private one"
    if own in ("tools", "examples"):
        return None if other in (own, "examples") or is_public(included) else f"{own} may not see private headers"
    # The TBB device runs the kernel language itself, whose headers stand on nothing private.
    if file.is_relative_to(ROOT / "backends/tbb") and included.is_relative_to(ROOT / "core/include"):
        return None
    if other not in LAYERS or LAYERS.index(other) > LAYERS.index(own):
        return f"{other} is above {own}"
    return None


def check_layers(files):
    return "".join(f"{file}: includes {included.relative_to(ROOT)}: {fault}\n"
                   for file in files for included in included_files(file)
                   if (fault := layer_fault(file, included)))


def sibling_folders(file, included):
    """The two subfolders of one folder in which the paths part, or None if they do not part in subfolders."""
    parent = Path(os.path.commonpath([file, included]))
    own, other = (path.relative_to(parent).parts for path in (file, included))
    if parent == ROOT or len(own) < 2 or len(other) < 2:
        return None
    return parent / own[0], parent / other[0]


def folder_cycle(includes):
    """Of (file, included) pairs, some that lead from a folder through its siblings back to it; else none."""
    examples = {}
    # The public headers are laid out as SYCL names them.
    for file, included in includes:
        if not is_public(file) and (folders := sibling_folders(file, included)):
            examples.setdefault(folders, (file, included))
    sorter = graphlib.TopologicalSorter()
    for own, other in examples:
        sorter.add(other, own)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        return [examples[folders] for folders in zip(cycle, cycle[1:])]
    return []


def check_folders():
    cycle = folder_cycle((file, included) for file in project_files() for included in included_files(file))
    return "".join(f"{file}: includes {included.relative_to(ROOT)}: these folders include each other\n"
                   for file, included in cycle)


def check_main_header_hides_dependencies():
    used = subprocess.check_output(["g++", "-std=c++17", "-M", "-xc++", "-", *PUBLIC_FLAGS],
                                   input="#include <sycl/sycl.hpp>", text=True)
    return "".join(f"<sycl/sycl.hpp> includes {header}\n" for header in DEPENDENCY_HEADER.findall(used)[:5])


class Database:
    """The compile commands, with one command a file and the compiler's warnings as errors."""

    def __init__(self, build):
        self.commands = {}
        for entry in json.loads((build / "compile_commands.json").read_text()):
            self.commands.setdefault(Path(entry["file"]), shlex.split(entry["command"]))
        folders = {command[i + 1] for command in self.commands.values()
                   for i, word in enumerate(command) if word == "-isystem"}
        self.system_flags = [f"-isystem{folder}" for folder in sorted(folders)]

    def sources_of(self, unit):
        """A unity batch stands for the files that it includes."""
        return set(included_files(unit)) if unit.parent.name == "Unity" else {unit}

    def flags_of(self, unit):
        words = self.commands[unit]
        # Options for code generation and for silencing warnings are g++'s, and clang does not know them all.
        return [word for word in words[1:words.index("-o")] if not word.startswith(("-f", "-Wno-"))]


def lacks_dependency(file, flags):
    """True, with a note, if the file needs a header of something optional that is not installed."""
    missing = re.search(r"fatal error: '(.*)' file not found", run("clang++-22", "-xc++", "-M", *flags, file))
    if not missing or re.match("|".join([*LAYERS, "sycl"]), missing[1]):
        return False
    print(f"lint: passing over {file.relative_to(ROOT)}: <{missing[1]}> is not installed", flush=True)
    return True


def check_public_header(header, database):
    flags = ["-std=c++17", *PUBLIC_FLAGS, *database.system_flags]
    if lacks_dependency(header, flags):
        return ""
    # The split headers only include others, which both compilers see in <sycl/sycl.hpp>.
    compilers = ["g++"] if header.parent.name == "split_headers" else ["g++", "clang++-22"]
    return "".join(run(compiler, "-fsyntax-only", *flags, *WARNINGS, "-include", header, "-xc++", os.devnull)
                   for compiler in compilers)


def tidy(unit, flags):
    # The includes of a unity batch are .cpp files by design.
    batch = ["--checks=-bugprone-suspicious-include"] if unit.parent.name == "Unity" else []
    return run("clang-tidy-22", "--quiet", f"--config-file={ROOT}/.clang-tidy", *batch, unit, "--", *flags, *WARNINGS)


def tidy_unbuilt(file, database):
    """For a source that CMake does not compile itself: a test's input, or a peer that is not installed."""
    flags = ["-std=c++20", f"-I{ROOT}", *PUBLIC_FLAGS, *database.system_flags]
    return "" if lacks_dependency(file, flags) else tidy(file, flags)


def checks(files, database):
    """Each check as (name, function, arguments)."""
    yield "format", run, ("clang-format-22", "--dry-run", "--Werror", *files)
    yield "layers", check_layers, (files,)
    yield "folders", check_folders, ()

    public = set(filter(is_public, project_files()))
    if public.intersection(files):
        yield "dependencies of <sycl/sycl.hpp>", check_main_header_hides_dependencies, ()
        outermost = public.difference(*(included_files(header) for header in public))
        for header in {header.read_text(): header for header in sorted(outermost)}.values():
            yield f"C++17 {header.relative_to(ROOT)}", check_public_header, (header, database)

    unbuilt = {file for file in files if file.suffix == ".cpp"}
    for unit in sorted(database.commands, key=lambda unit: unit.parent.name != "Unity"):
        sources = database.sources_of(unit)
        if sources.intersection(files):
            unbuilt -= sources
            yield f"clang-tidy {os.path.relpath(unit, ROOT)}", tidy, (unit, database.flags_of(unit))
    for file in sorted(unbuilt):
        yield f"clang-tidy {file.relative_to(ROOT)}", tidy_unbuilt, (file, database)


def main():
    parser = argparse.ArgumentParser(prog="tools/dev lint", description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", nargs="*", type=Path, help="default: every C and C++ file")
    options = parser.parse_args()
    known = project_files()
    files = [file.resolve() for file in options.files] or known
    if strangers := set(files).difference(known):
        parser.error(f"not a C or C++ file of the project: {min(strangers)}")

    def perform(check):
        name, function, arguments = check
        start = time.monotonic()
        findings = function(*arguments)
        print(f"{findings}lint: {name}: {'FAILED' if findings else 'ok'} ({time.monotonic() - start:.0f} s)", flush=True)
        return name if findings else None

    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        failed = [name for name in pool.map(perform, checks(files, Database(options.build))) if name]
    if failed:
        sys.exit("lint: these checks failed:\n  " + "\n  ".join(failed))
    print(f"lint: {len(files)} files are clean")


if __name__ == "__main__":
    main()
