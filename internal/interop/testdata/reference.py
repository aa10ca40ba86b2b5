"""What a network's exports must compute."""
import json
import subprocess
from pathlib import Path

import numpy as np


def sobolev(*arguments):
    return subprocess.run(["sobolev", *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def networks():
    """Yields each .relu file of the folder."""
    paths = sorted(Path().glob("*.relu"))
    assert paths, "there is no network to check"
    for path in paths:
        print(path, flush=True)
        yield Network(path)


class Network:
    def __init__(self, path):
        self.path = path
        self.info = json.loads(sobolev("info", path, "--json"))
        self.box = np.array([each["range"] for each in self.info["inputs"]])
        self.inputs, self.outputs = len(self.box), len(self.info["outputs"])
        self.precision = np.dtype(self.info["precision"])

    def export(self, suffix, *flags):
        path = self.path.with_suffix(suffix)
        sobolev("export", self.path, "-o", path, *flags)
        return path

    def points(self, count):
        """Random points of the box. With the default method, half are on a grid, which meets kinks."""
        unit = np.random.default_rng(1).random((count, self.inputs))
        if self.info["method"] == "auto":
            unit[::2] = np.round(16 * unit[::2]) / 16
        lower, upper = self.box.T
        return (lower + unit * (upper - lower)).clip(lower, upper).astype(self.precision)

    def evaluate(self, x):
        np.save("x.npy", x)
        sobolev("eval", self.path, "x.npy", "--grad", "-o", "y.npy")
        y, dy = np.split(np.load("y.npy"), [self.outputs], axis=1)
        return y, dy.reshape(len(x), self.outputs, self.inputs)

    def formulas(self, x):
        """The formulas, which must be analytic and valid in NumPy, and their complex-step derivatives."""
        def at(z):
            names = vars(np) | {each["name"]: column for each, column in zip(self.info["inputs"], z.T)}
            return np.stack([eval(text, names) + 0 * z[:, 0] for text in self.info["problem"]["formulas"]], axis=1)
        x = x.astype(float)
        return at(x), np.stack([at(x + 1e-100j * step).imag * 1e100 for step in np.eye(self.inputs)], axis=2)

    def require(self, x, y, dy=None):
        """Results must be within the proved bounds of the formulas, or else match sobolev's own evaluator."""
        if self.info["status"] == "proved":
            (values, slopes), bounds = self.formulas(x), (self.info["value_bound"], self.info["gradient_bound"])
        else:
            (values, slopes), bounds = self.evaluate(x), (1e5 * np.finfo(self.precision).eps,) * 2
        assert np.abs(y - values).max() <= bounds[0], (np.abs(y - values).max(), bounds[0])
        if dy is not None and bounds[1] is not None:
            assert np.abs(dy - slopes).max() <= bounds[1], (np.abs(dy - slopes).max(), bounds[1])
