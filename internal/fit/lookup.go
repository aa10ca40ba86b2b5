package fit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sobolev/sobolev/internal/table"
)

// Lookup returns each output of a table as a full grid, or says where the table is not one.
func Lookup(t *table.Samples) ([]*Grid, error) {
	if err := Check(t); err != nil {
		return nil, err
	}
	asTyped := slices.Repeat(Box{{Lo: 0, Hi: 1}}, len(t.X))
	points := asTyped.unitPoints(t.X)
	var grids []*Grid
	for o, values := range t.Y {
		s, repeated := (&sample{points, valueOnly, values}).distinct()
		if repeated.conflicts > 0 {
			return nil, fmt.Errorf("%s has two values at %s, so nothing interpolates it; delete one of the rows, or leave out --method linear",
				t.Outputs[o], spell(t.Inputs, s.firstRepeat()))
		}
		axes, size := s.levels()
		if size != float64(len(s.points)) {
			return nil, fmt.Errorf("--method linear needs a full grid, but the table has %d of its %.0f points and no row at %s; add the rows, round the inputs, or leave out --method linear",
				len(s.points), size, spell(t.Inputs, s.firstGap(axes)))
		}
		grids = append(grids, &Grid{axes, s.y})
	}
	return grids, nil
}

// firstRepeat returns a point that two of the sorted rows share, or nil.
func (s *sample) firstRepeat() []float64 {
	for row := 1; row < len(s.points); row++ {
		if slices.Equal(s.points[row], s.points[row-1]) {
			return s.points[row]
		}
	}
	return nil
}

// firstGap returns the first point of the grid that the sorted rows lack.
func (s *sample) firstGap(axes [][]float64) []float64 {
	x := make([]float64, len(axes))
	for row := 0; ; row++ {
		rest := row
		for axis, levels := range slices.Backward(axes) {
			x[axis], rest = levels[rest%len(levels)], rest/len(levels)
		}
		if row == len(s.points) || !slices.Equal(x, s.points[row]) {
			return x
		}
	}
}

func spell(names []string, x []float64) string {
	parts := make([]string, len(x))
	for i := range x {
		parts[i] = fmt.Sprintf("%s=%v", names[i], x[i])
	}
	return strings.Join(parts, ",")
}
