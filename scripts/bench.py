"""Time `sobolev build` and `sobolev eval` beside ONNX Runtime and compiled C, and print the tables of docs/benchmarks.md.

Brackets compare ONNX Runtime with the whole `eval` process, and C with the library.
Run it from the project's root on a quiet machine. It needs Go, gcc with OpenMP, and numpy, onnxruntime and safetensors.
"""
import ctypes
import json
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import safetensors.numpy

PROBLEMS = [
    ("product", "x*y", {"x": (-1, 1), "y": (-1, 1)}),
    ("wave", "sin(pi*x)*exp(y)", {"x": (0, 1), "y": (-1, 1)}),
    ("softmax", "exp(x)/(exp(x) + exp(y) + exp(z))", {"x": (-30, 30), "y": (-30, 30), "z": (-30, 30)}),
    ("great circle", "2*asin(sqrt(sin((p - q)/2)^2 + cos(p)*cos(q)*sin(l/2)^2))", {"p": (0.2, 0.8), "q": (-0.9, -0.1), "l": (0, 2)}),
    ("call option", "S*(1 + erf((log(S) + v^2*T/2)/(v*sqrt(2*T))))/2 - (1 + erf((log(S) - v^2*T/2)/(v*sqrt(2*T))))/2",
     {"S": (0.5, 1.5), "T": (0.1, 2), "v": (0.1, 0.5)}),
]
EPS = 1e-4
POINTS = 4_000_000
RUNTIME_POINTS = 65_536
TEXT_POINTS = 1_000_000


def best_seconds(job, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def runtime_nanoseconds(path, x):
    """Bare inference, one single-threaded session shared by all cores, at its best batch size."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        def infer(batch):
            list(pool.map(lambda start: session.run(None, {"x": x[start:start + batch]}), range(0, len(x), batch)))

        return min(best_seconds(lambda: infer(batch), 2) for batch in (256, 1024, 4096)) / len(x) * 1e9


def library_nanoseconds(folder, job):
    """Model.EvalBatch from memory to memory, on all cores: the like of the C loop, but for its check of the box."""
    command = [folder / "bench.test", "-test.run=^$", f"-test.bench=EvalBatch/{job}/^{POINTS}$", "-test.benchtime=5x",
               f"-network={folder / 'net.relu'}"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(re.search(r"(\S+) ns/point", printed)[1])


def straight_line_c(path):
    """The stored network with its weights as literals, in a loop that gcc vectorises and spreads over all cores."""
    t = safetensors.numpy.load_file(path)
    inputs, rows = int(t["layer_size"][0]), len(t["bias"])
    lines = [f"double v{i} = x[p*{inputs} + {i}];" for i in range(inputs)]
    for row in range(rows):
        terms = range(t["row_start"][row], t["row_start"][row + 1])
        total = " + ".join([repr(float(t["bias"][row]))] + [f"{float(t['weight'][k])!r}*v{t['column'][k]}" for k in terms])
        name = f"v{inputs + row}"
        lines.append(f"y[p] = {total};" if row == rows - 1 else f"double {name} = {total}; {name} = {name} > 0 ? {name} : 0;")
    head = "void run(const double *restrict x, double *restrict y, long n) {\n#pragma omp parallel for simd\nfor (long p = 0; p < n; p++) {\n"
    return head + "\n".join(lines) + "\n}\n}\n"


def c_nanoseconds(folder, name, x, want):
    source, library = folder / "net.c", folder / f"{name}.so"
    source.write_text(straight_line_c(folder / "net.relu"))
    subprocess.run(["gcc", "-O3", "-march=native", "-mprefer-vector-width=512", "-ffinite-math-only", "-fno-signed-zeros", "-fopenmp",
                    "-shared", "-fPIC", source, "-o", library], check=True)
    run, y = ctypes.CDLL(library).run, np.empty(len(x))
    seconds = best_seconds(lambda: run(x.ctypes, y.ctypes, ctypes.c_long(len(x))))
    assert np.allclose(y, want, atol=1e-8), "the C code and eval disagree"
    return seconds / len(x) * 1e9


def measure(folder, name, formula, box):
    def sobolev(*args):
        return subprocess.run([folder / "sobolev", *args], cwd=folder, check=True, capture_output=True, text=True).stdout

    def eval_nanoseconds(count, *args):
        return best_seconds(lambda: sobolev("eval", "net.relu", *args)) / count * 1e9

    build = ["build", "--json", f"--eps={EPS}", *(f"--var={n}={lo}:{hi}" for n, (lo, hi) in box.items()), "-o", "net.relu", formula]
    seconds = best_seconds(lambda: sobolev(*build))
    report = json.loads(sobolev(*build, "-o", "net.onnx"))
    x = np.random.default_rng(0).uniform(*np.array(list(box.values()), float).T, (POINTS, len(box)))
    np.save(folder / "x.npy", x)
    np.savetxt(folder / "x.csv", x[:TEXT_POINTS], delimiter=",", fmt="%.17g")
    text = eval_nanoseconds(TEXT_POINTS, "x.csv", "-o", "y.csv")
    gradient = eval_nanoseconds(POINTS, "x.npy", "--grad", "-o", "y.npy")
    own = eval_nanoseconds(POINTS, "x.npy", "-o", "y.npy")
    library, library_gradient = (library_nanoseconds(folder, job) for job in ("values", "gradient"))
    runtime = runtime_nanoseconds(folder / "net.onnx", x[:RUNTIME_POINTS])
    c = c_nanoseconds(folder, name, x, np.load(folder / "y.npy").ravel())
    return (f"| {name} | {report['weights']:,} | {seconds * 1e3:.0f} | {own:.1f} | {gradient:.1f} | {text:.0f} "
            f"| {runtime:,.0f} ({runtime / own:.0f}×) | {library:.1f} | {library_gradient:.1f} | {c:.1f} ({c / library:.1f}×) |")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run(["go", "build", "-o", folder / "sobolev", "./cmd/sobolev"], check=True)
        subprocess.run(["go", "test", "-c", "-o", folder / "bench.test", "."], check=True)
        print("| formula | weights | build, ms | `eval`, ns | with `--grad` | CSV | ONNX Runtime | library | with gradient | C |")
        print("|---" + "|--:" * 9 + "|")
        for problem in PROBLEMS:
            print(measure(folder, *problem), flush=True)


if __name__ == "__main__":
    main()
