"""Compiles the C export of every network, and calls it."""
import ctypes
import re
import subprocess
import sys

import numpy as np

from reference import networks

FLAGS = """-std=c99 -pedantic -Wall -Wextra -Wdouble-promotion -Wconversion -Wshadow -Wmissing-prototypes -Werror
    -ffreestanding -fno-stack-protector -nostdlib -shared -fPIC -Wl,--no-undefined""".split()


def compiled(source, level):
    library = source.with_suffix(f".{level}.so").absolute()
    subprocess.run(["gcc", *FLAGS, f"-{level}", source, "-o", library], check=True)
    return library


def require_flash(source):
    """The figure in the file is the size of its tables, which -O0 keeps whole."""
    symbols = subprocess.run(["nm", "--print-size", compiled(source, "O0")], check=True, capture_output=True, text=True).stdout
    sizes = re.findall(rf"^\w+ (\w+) r {source.stem}_", symbols, re.MULTILINE)
    assert f"flash {sum(int(size, 16) for size in sizes)} bytes" in source.read_text()


def call(function, x, *shapes):
    results = [np.full((len(x), *shape), np.nan, x.dtype) for shape in shapes]
    return np.array([function(*(part.ctypes for part in row)) for row in zip(x, *results)]), results


def require_results(network, function, *shapes):
    x = network.points(500)
    status, results = call(function, x, *shapes)
    assert not status.any()
    network.require(x, *results)

    bad = x[:4].copy()
    bad[:2, -1] = np.nan, -np.inf
    bad[2:, -1] = np.nextafter(network.box[-1].astype(x.dtype), np.array([-np.inf, np.inf], x.dtype))
    if "--clamped" in sys.argv:
        far = 1e30 * (x - x.mean(axis=0))
        status, results = call(function, far, *shapes)
        assert not status.any() and not any(slopes.any() for slopes in results[1:])
        assert np.abs(results[0] - network.formulas(far.clip(*network.box.T))[0]).max() <= 2 * network.info["value_bound"]
        bad = bad[:2]
    status, results = call(function, bad, *shapes)
    assert status.all() and all(np.isnan(result).all() for result in results)


for network in networks():
    source = network.export(".c")
    require_flash(source)
    for level in "O2", "Os":
        library, y = ctypes.CDLL(compiled(source, level)), (network.outputs,)
        require_results(network, library[f"{source.stem}_eval"], y)
        require_results(network, library[f"{source.stem}_gradient"], y, (network.outputs, network.inputs))
