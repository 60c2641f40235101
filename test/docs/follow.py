#!/usr/bin/env python3
"""usage: follow.py <page> [file...]

Follows a page of the manual as its reader would, in a folder that has only the given files. These blocks count:

  cpp      whose first line is `// <name>`: writes that file
  diff     changes the file that was written last; `@@` separates places
  console  runs each `$` line, which must succeed and print the lines shown, in that order; `...` is any text
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def apply(diff, file):
    text = file.read_text()
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        if text.count("\n" + old) != 1:
            sys.exit(f"failed: these lines are not in {file.name} exactly once:\n{old}")
        text = text.replace("\n" + old, "\n" + new)
    file.write_text(text)


def run(console, folder):
    for step in re.split(r"^\$ ", console, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        result = subprocess.run(["bash", "-c", command], cwd=folder, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, text=True)
        print(f"$ {command}\n{result.stdout}", end="", flush=True)
        if result.returncode != 0:
            sys.exit(f"failed: the status was {result.returncode}")
        printed = iter(result.stdout.splitlines())
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("...")))
            if not any(re.fullmatch(pattern, each) for each in printed):
                sys.exit(f"failed: this line is missing: {line}")


def main():
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", Path(sys.argv[1]).read_text(), re.MULTILINE | re.DOTALL)
    if not any(kind == "console" for kind, _ in blocks):
        sys.exit("failed: the page has nothing to run")
    with tempfile.TemporaryDirectory() as folder:
        for given in sys.argv[2:]:
            shutil.copy(given, folder)
        for kind, text in blocks:
            if kind == "cpp" and (name := re.match(r"// (\S+\.cpp)\n", text)):
                file = Path(folder, name[1])
                file.write_text(text)
            elif kind == "diff":
                apply(text, file)
            elif kind == "console":
                run(text, folder)


main()
