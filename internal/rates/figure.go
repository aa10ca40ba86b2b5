package rates

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/internal/chart"
)

// Figure has a column for each norm: errors against weights, and below them against layers.
func (t *Table) Figure(problem sobolev.Problem) chart.Figure {
	figure := chart.Figure{Title: strings.Join(problem.Formulas, "; "), Rows: make([][]chart.Panel, 2)}
	if problem.File != "" {
		figure.Title = filepath.Base(problem.FileName)
	}
	figure.Subtitle = fmt.Sprintf("Estimated errors, with order n = %d. The theory's bounds are for one architecture that serves every function of that order, and fix only a slope.", t.Order)
	errors := chart.Axis{Label: "error", Log: true}
	for i, name := range t.Norms {
		title := fmt.Sprintf("s = %s, the %s norm", [...]string{"0", "½", "1"}[i], name)
		byWeights := chart.Panel{Title: title, X: chart.Axis{Label: "weights", Log: true}, Y: errors}
		byLayers := chart.Panel{Title: title, X: chart.Axis{Label: "layers"}, Y: errors}
		for _, series := range t.Methods {
			weights, layers := rateCurves(series, i)
			if len(weights.X) > 0 {
				byWeights.Curves, byLayers.Curves = append(byWeights.Curves, weights), append(byLayers.Curves, layers)
			}
		}
		if len(byWeights.Curves) > 0 {
			last := byWeights.Curves[len(byWeights.Curves)-1] // taylor, if it is there
			byWeights.Curves = slices.Concat(byWeights.Curves, guide("upper bound", t.Upper[i], last, chart.Black), guide("lower bound", t.Lower[i], last, chart.Gray))
		}
		figure.Rows[0], figure.Rows[1] = append(figure.Rows[0], byWeights), append(figure.Rows[1], byLayers)
	}
	return figure
}

func rateCurves(series Series, norm int) (weights, layers chart.Curve) {
	color := map[string]chart.Color{"auto": chart.Blue, "linear": chart.Orange, "taylor": chart.Green}[series.Method]
	layers = chart.Curve{Name: series.Method, Style: chart.Marked, Color: color}
	weights = layers
	if slope := series.Slopes[norm]; slope != nil {
		weights.Name += fmt.Sprintf(", %.2f", *slope)
	}
	for _, row := range series.Rows {
		if e := row.Errors[norm]; e != nil && e.Estimate > 0 {
			weights.X, weights.Y = append(weights.X, float64(row.Weights)), append(weights.Y, e.Estimate)
			layers.X, layers.Y = append(layers.X, float64(row.Layers)), append(layers.Y, e.Estimate)
		}
	}
	return weights, layers
}

// guide is a line of a given slope from the first point of a curve, or nothing if there is no slope.
func guide(name string, slope *float64, from chart.Curve, color chart.Color) []chart.Curve {
	if slope == nil {
		return nil
	}
	const span = 1e4
	x, y := from.X[0], from.Y[0]
	return []chart.Curve{{
		Name: fmt.Sprintf("%s, %.2f", name, *slope), Style: chart.Guide, Color: color,
		X: []float64{x, x * span}, Y: []float64{y, y * math.Pow(span, *slope)},
	}}
}
