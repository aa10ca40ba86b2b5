package circuit

import (
	"math"
	"testing"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

func TestSquareHasItsStatedErrors(t *testing.T) {
	for _, square := range []Square{
		{Levels: []Level{{Ways: 2}}},
		{Kept: true, Levels: []Level{{Ways: 2}, {Ways: 2, Keep: KeptBefore}, {Ways: 2}, {Ways: 2}}},
		{Levels: []Level{{Ways: 3, Keep: KeptBeside}, {Ways: 4, Keep: KeptBeside}, {Ways: 5}}},
		{Levels: []Level{{Ways: 7, Keep: KeptBefore}, {Ways: 2}, {Ways: 3}}},
	} {
		c := &Circuit{Inputs: 1}
		result, _ := c.square(&square, neuronForm(0))
		c.Outputs = []Form{result}
		network, _ := c.Lay(false).Network()
		if size := c.Lay(false).Size; size.Weights != network.Weights() || size.Layers != network.Layers() {
			t.Errorf("%v is said to have %+v, but has %d weights in %d layers", square, size, network.Weights(), network.Layers())
		}
		evaluator := relu.NewEvaluator(network)
		var worstValue, worstSlope float64
		for k := range 10_001 {
			a, y, dy := float64(k)/5000-1, make([]float64, 1), make([]float64, 1)
			if err := evaluator.Gradient([]float64{a}, y, dy); err != nil {
				t.Fatal(err)
			}
			worstValue, worstSlope = max(worstValue, math.Abs(y[0]-a*a)), max(worstSlope, math.Abs(dy[0]-2*a))
		}
		h := square.Cells()[len(square.Levels)].Mid()
		if math.Abs(worstValue/(h*h/8)-1) > 1e-6 || math.Abs(worstSlope/h-1) > 1e-6 {
			t.Errorf("%v has the errors %v and %v, for cells of %v", square, worstValue, worstSlope, h)
		}
	}
}

func TestZonesShareTheirEdges(t *testing.T) {
	zones := Zones{{From: 0, Value: 4, Slope: 1}, {From: 1, Value: 2, Slope: 8}, {From: 2, Value: 16, Slope: 4}}
	for u, want := range map[interval.Interval][2]float64{{Lo: -5, Hi: 0.5}: {4, 1}, {Lo: 1, Hi: 1}: {2, 1}, {Lo: 1.5, Hi: 2}: {2, 4}, {Lo: 3, Hi: 9}: {16, 4}} {
		if value, slope := zones.Strictest(u); [2]float64{value, slope} != want {
			t.Errorf("%v has the factors %v and %v, want %v", u, value, slope, want)
		}
	}
}

func TestFloorIsANumberOfThePrecisionBelowTheReach(t *testing.T) {
	for _, setting := range []Setting{{}, {Single: true}} {
		for _, reach := range []interval.Interval{{Lo: 0, Hi: 1}, {Lo: 1e6 + 0.1, Hi: 1e6 + 0.1000001}, {Lo: -0.3, Hi: -0.1}} {
			if floor := setting.Floor(reach); floor >= reach.Lo || setting.Round(floor) != floor {
				t.Errorf("%v has the floor %v in %+v", reach, floor, setting)
			}
		}
	}
}
