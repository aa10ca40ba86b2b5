package slice

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/internal/chart"
)

// Figure draws the slice of a model with that report, for the target that Sample was given.
// The subtitle starts with size.
func (s *Slice) Figure(r sobolev.Report, target sobolev.Problem, size string) chart.Figure {
	figure := chart.Figure{Title: s.title(r, target), Subtitle: size}
	for i, input := range s.Fixed {
		if i == 0 {
			figure.Subtitle += "; at"
		} else {
			figure.Subtitle += ","
		}
		figure.Subtitle += fmt.Sprintf(" %s = %.6g", input.Name, input.Lo)
	}
	v := view{s, r.Status + " bound"}
	if len(s.Axes) == 1 {
		figure.Rows = v.curves()
	} else {
		figure.Rows = v.maps()
	}
	if s.Data != nil {
		figure.Rows = v.withData(figure.Rows)
	}
	return figure
}

// title is the formula of the output, where there is one to show.
func (s *Slice) title(r sobolev.Report, target sobolev.Problem) string {
	if len(target.Formulas) == 0 && target.File == "" && r.Problem != nil {
		target = *r.Problem
	}
	if s.Target == nil || len(target.Formulas) != len(r.Outputs) {
		return s.Output
	}
	return target.Formulas[slices.IndexFunc(r.Outputs, func(o sobolev.OutputReport) bool { return o.Name == s.Output })]
}

type view struct {
	*Slice
	boundName string
}

func (v view) axis(i int) chart.Axis {
	return chart.Axis{Label: v.Axes[i].Name, Lo: v.Axes[i].Lo, Hi: v.Axes[i].Hi}
}

func minus(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

// extent is the range of the finite values.
func extent(values ...[]float64) (lo, hi float64) {
	finite := slices.DeleteFunc(slices.Concat(values...), func(v float64) bool { return !(math.Abs(v) <= 1e300) })
	if len(finite) == 0 {
		return 0, 0
	}
	return slices.Min(finite), slices.Max(finite)
}

// errorScale returns a panel's title, how far its scale reaches, and where to draw the bound.
// A bound far above the errors would flatten them, so it is then only named.
func (v view) errorScale(title string, errors []float64, bound *float64) (_ string, reach float64, marks []float64) {
	lo, hi := extent(errors)
	seen := max(-lo, hi)
	title += fmt.Sprintf(": largest seen %.3g", seen)
	slack := 10.0
	if len(v.Axes) == 2 { // faint colours are harder to read than a low curve
		slack = 2
	}
	switch {
	case bound == nil:
		return title, 1.05 * seen, nil
	case *bound > slack*seen:
		return fmt.Sprintf("%s, %s %v (off scale)", title, v.boundName, *bound), 1.05 * seen, nil
	}
	return fmt.Sprintf("%s, %s %v", title, v.boundName, *bound), 1.15 * max(seen, *bound), []float64{*bound, -*bound}
}

func (v view) slopeBound() *float64 {
	if v.SlopeBounds == nil {
		return nil
	}
	return new(slices.Max(v.SlopeBounds))
}

func (v view) curves() [][]chart.Panel {
	x := v.Points[0]
	network := func(y []float64) []chart.Curve { return []chart.Curve{{Name: "network", X: x, Y: y}} }
	values := chart.Panel{Title: "Values", X: v.axis(0), Curves: network(v.Network.Values)}
	if v.Target == nil {
		return [][]chart.Panel{{values}, {{Title: "Derivative", X: v.axis(0), Curves: network(v.Network.Slopes[0])}}}
	}
	values.Curves = slices.Insert(values.Curves, 0, chart.Curve{Name: "target", X: x, Y: v.Target.Values, Style: chart.Broad, Color: chart.Orange})
	return [][]chart.Panel{
		{values},
		{v.errorCurve("Value error", minus(v.Network.Values, v.Target.Values), v.ValueBound)},
		{v.errorCurve("Derivative error", minus(v.Network.Slopes[0], v.Target.Slopes[0]), v.slopeBound())},
	}
}

func (v view) errorCurve(title string, errors []float64, bound *float64) chart.Panel {
	title, reach, marks := v.errorScale(title, errors, bound)
	x := v.axis(0)
	panel := chart.Panel{Title: title, X: x, Y: chart.Axis{Lo: -reach, Hi: reach}}
	panel.Curves = []chart.Curve{{Name: "network − target", X: v.Points[0], Y: errors}}
	for i, level := range marks {
		name := [...]string{"bound", ""}[i]
		panel.Curves = append(panel.Curves, chart.Curve{Name: name, X: []float64{x.Lo, x.Hi}, Y: []float64{level, level}, Style: chart.Dashed, Color: chart.Red})
	}
	return panel
}

func (v view) maps() [][]chart.Panel {
	panel := func(title string, m chart.Map) chart.Panel {
		m.Side = v.Side
		return chart.Panel{Title: title, X: v.axis(0), Y: v.axis(1), Map: &m}
	}
	if v.Target == nil {
		lo, hi := extent(v.Network.Values)
		slopes := largerSize(v.Network.Slopes[0], v.Network.Slopes[1])
		_, steepest := extent(slopes)
		return [][]chart.Panel{{
			panel("Network", chart.Map{Values: v.Network.Values, Lo: lo, Hi: hi}),
			panel("Larger derivative, in size", chart.Map{Values: slopes, Hi: steepest}),
		}}
	}
	lo, hi := extent(v.Network.Values, v.Target.Values)
	errors := minus(v.Network.Values, v.Target.Values)
	title, reach, marks := v.errorScale("Value error", errors, v.ValueBound)
	valuePanel := panel(title, chart.Map{Values: errors, Lo: -reach, Hi: reach, Signed: true, Marks: marks})
	errors = largerSize(minus(v.Network.Slopes[0], v.Target.Slopes[0]), minus(v.Network.Slopes[1], v.Target.Slopes[1]))
	title, reach, marks = v.errorScale("Gradient error", errors, v.slopeBound())
	return [][]chart.Panel{
		{panel("Target", chart.Map{Values: v.Target.Values, Lo: lo, Hi: hi}), panel("Network", chart.Map{Values: v.Network.Values, Lo: lo, Hi: hi})},
		{valuePanel, panel(title, chart.Map{Values: errors, Hi: reach, Marks: marks[:len(marks)/2]})},
	}
}

func largerSize(a, b []float64) []float64 {
	sizes := make([]float64, len(a))
	for i := range sizes {
		sizes[i] = max(math.Abs(a[i]), math.Abs(b[i]))
	}
	return sizes
}

// withData adds a row of residuals against each axis. The first panel gets the rows themselves,
// unless inputs are fixed: the rows are then off the slice.
func (v view) withData(rows [][]chart.Panel) [][]chart.Panel {
	if first := &rows[0][0]; len(v.Fixed) == 0 {
		dots := chart.Curve{Name: "data", X: v.Data.Points[0], Y: v.Data.Values, Style: chart.Dots, Color: chart.Black}
		if len(v.Axes) == 2 {
			dots.Y, dots.Color = v.Data.Points[1], chart.Red
		}
		first.Curves = slices.Insert(first.Curves, 0, dots)
	}
	title, reach, _ := v.errorScale("Network − data", v.Data.Residuals, nil)
	var residuals []chart.Panel
	for i, x := range v.Data.Points {
		dots := chart.Curve{X: x, Y: v.Data.Residuals, Style: chart.Dots, Color: chart.Black}
		residuals = append(residuals, chart.Panel{Title: title, X: v.axis(i), Y: chart.Axis{Lo: -reach, Hi: reach}, Curves: []chart.Curve{dots}})
	}
	return append(rows, residuals)
}
