"""Solves the LP and MPS exports of every network."""
import highspy
import numpy as np

from reference import networks


def read(path):
    solver = highspy.Highs()
    for option, value in ("output_flag", False), ("mip_rel_gap", 1e-6), ("threads", 1):
        solver.setOptionValue(option, value)
    assert solver.readModel(str(path)) == highspy.HighsStatus.kOk, "HiGHS changed or refused a part of the file"
    return solver


def extremes(solver, inputs):
    """Returns the least and the greatest first output, and where they are."""
    values, places = [], []
    for sense in highspy.ObjSense.kMinimize, highspy.ObjSense.kMaximize:
        solver.changeObjectiveSense(sense)
        solver.run()
        assert solver.getModelStatus() == highspy.HighsModelStatus.kOptimal, solver.getModelStatus()
        values.append(solver.getInfo().objective_function_value)
        places.append(solver.getSolution().col_value[:inputs])
    return np.array(values), np.array(places)


for network in networks():
    x = network.points(4000).astype(float)
    y = network.evaluate(x)[0][:, 0]
    slack = 1e-5 * np.ptp(y) + 1e-6
    for suffix in ".lp", ".mps":
        solver = read(network.export(suffix))
        assert list(solver.getLp().integrality_).count(highspy.HighsVarType.kInteger) <= network.info["relus"]

        (least, most), places = extremes(solver, network.inputs)
        assert least <= y.min() + slack and most >= y.max() - slack, (least, y.min(), most, y.max())
        reached = network.evaluate(places.clip(*network.box.T))[0][:, 0]
        assert np.abs(reached - [least, most]).max() <= slack, (reached, least, most)

        for point, value in zip(x[:4], y):  # a fixed input leaves the output no freedom
            for column, coordinate in enumerate(point):
                solver.changeColBounds(column, coordinate, coordinate)
            assert np.abs(extremes(solver, network.inputs)[0] - value).max() <= slack, point
