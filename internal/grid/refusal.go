package grid

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/grid/jet"
	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/relu"
)

const useDefault = "use the default method (leave out --method), whose size does not grow with a grid"

var errRounding = errors.New("rounding in float64, summed over the grid, would pass the tolerance: raise --eps, " +
	"use --method taylor with a higher --order, or " + useDefault)

func checkOrder(inputs, order int) error {
	switch {
	case order < 2:
		return fmt.Errorf("--order is %d: it must be at least 2, as below that the error of the gradient does not fall with the grid", order)
	case order > MaxOrder:
		return fmt.Errorf("--order is %d, past the limit of %d", order, MaxOrder)
	case multi.CountBelow(inputs, order) > maxTerms:
		return fmt.Errorf("order %d in %d inputs takes %.3g terms at each node, past the limit of %d: lower --order, or %s",
			order, inputs, multi.CountBelow(inputs, order), maxTerms, useDefault)
	}
	return nil
}

// checkSize refuses a layout past the limit. remedy is what would make it smaller.
func (l layout) checkSize(outputs int, remedy string) error {
	if slices.Max(l.Cells) == 1 { // there is no coarser grid
		remedy = "use fewer inputs or terms, or "
	}
	size := multi.CountNodes(l.Cells)
	if size > relu.MaxWeights {
		return fmt.Errorf("the grid would have some %.1g nodes or more, each with several weights, past the limit of 50 million weights: %s%s", size, remedy, useDefault)
	}
	if size = l.size(outputs); size > relu.MaxWeights {
		return fmt.Errorf("a grid of %v cells would take about %.2g weights, past the limit of 50 million: %s%s", l.Cells, size, remedy, useDefault)
	}
	return nil
}

func (t *target) overflowRefusal() error {
	return fmt.Errorf("%s or one of its derivatives is too large for a grid, whose sums could overflow: rescale it, or narrow the box",
		t.problem.Outputs[t.output].Name)
}

func (t *target) roughRefusal(rough *jet.RoughError, method Method, order int) error {
	graph := t.problem.Graph
	what, where := graph.Describe(rough.Node), graph.Point(rough.Near)
	if rough.GaveUp {
		return graph.Errorf(rough.Node, "the search for a bound on %s and its derivatives gave up near %s: narrow the box, or use the default method", what, where)
	}
	if rough.Degree == 0 {
		return graph.Errorf(rough.Node, "%s has no finite bound that can be proved near %s: narrow the box", what, where)
	}
	need, remedy := fmt.Sprintf("--order %d", order), "keep the box away from there"
	if method == Linear {
		need, remedy = "--method linear", "bound only values (--norm Linf or any Lp, without --grad-eps), "+remedy
	} else if rough.Degree > 2 {
		remedy = fmt.Sprintf("try --order %d", rough.Degree-1)
	}
	return graph.Errorf(rough.Node, "%s is not smooth enough for %s: its derivatives of order %d cannot be bounded near %s; %s, or use the default method",
		what, need, rough.Degree, where, remedy)
}

func (t *target) kinkRefusal() error {
	graph := t.problem.Graph
	return graph.Errorf(t.kink.Node, "%s is not smooth enough for a grid to follow its gradient: it has no bounded second derivative near %s; "+
		"use --norm Linf, any Lp, or Ws,p with s < 1, or the default method", graph.Describe(t.kink.Node), graph.Point(t.kink.Near))
}
