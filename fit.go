package sobolev

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sobolev/sobolev/internal/fit"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/table"
)

// FitReport says how close a network is to the table that it was fitted to. Nothing in it is proved.
type FitReport struct {
	Rows int `json:"rows"`
	// RowsCompared is how many of them the network was evaluated at: all, but for a very large interpolant.
	RowsCompared int               `json:"rows_compared"`
	Outputs      []OutputFitReport `json:"outputs"`
}

// OutputFitReport holds the distances of one output from the data, in its own units and to two digits.
type OutputFitReport struct {
	Name string `json:"name"`
	// HeldOutRMS estimates the smooth model's root mean square error between the rows, noise
	// included, from fits that leave out grid lines or clusters. It is nil for an interpolant.
	HeldOutRMS *float64 `json:"held_out_rms"`
	// The network's errors at the rows themselves, and the row, from 1, of the largest.
	RowsRMS  float64 `json:"rows_rms"`
	RowsMax  float64 `json:"rows_max"`
	WorstRow int     `json:"worst_row"`
	// Conflicts counts the rows that disagree with another at the same point, by at most ConflictSpread.
	Conflicts      int     `json:"conflicts"`
	ConflictSpread float64 `json:"conflict_spread"`
}

// The tolerance for derivatives, as a share of the largest, where none is given. Rounding in float32 seldom allows the first.
const defaultSlopeShare, singleSlopeShare = 0.01, 0.04

// singleSlack is how many times their defaults the tolerances become, where float32 cannot reach those.
const singleSlack = 4

// Fit makes a smooth model of a table, and compiles that into a network on the box that the rows span.
// The network's bounds are its proved distance from the model; the report estimates the distance from the data.
//
// The options are those of [Build], but none is required. Without Eps the tolerance follows from the quality of the fit.
// The method "linear" takes no other option, and gives the piecewise-linear interpolant of a full grid.
func Fit(ctx context.Context, t *Table, options Options) (*Model, *FitReport, error) {
	if options.Method == "linear" {
		return interpolate(ctx, t, options)
	}
	if err := options.checkEarly(ctx, t); err != nil {
		return nil, nil, err
	}
	smooth, err := fit.Table(ctx, (*table.Samples)(t), fit.Options{
		Detail: options.detail(t), Coarse: options.Precision == string(model.Float32), Progress: options.Progress,
	})
	if err != nil {
		return nil, nil, err
	}
	m, err := compileSmooth(ctx, smooth, options)
	if err != nil {
		return nil, nil, fmt.Errorf("the fitted model cannot be compiled: %w", err)
	}
	report, err := m.compareWith(ctx, t, 1)
	if err != nil {
		return nil, nil, err
	}
	for o, quality := range smooth.Outputs {
		r := &report.Outputs[o]
		r.HeldOutRMS, r.Conflicts, r.ConflictSpread = new(twoDigits(quality.HeldOut)), quality.Conflicts, twoDigits(quality.Spread)
		m.data.Notes = append(m.data.Notes, fmt.Sprintf("%s: the bounds are from a smooth model of %d rows, whose distance from the data is estimated at %v RMS", r.Name, report.Rows, *r.HeldOutRMS))
	}
	return m, report, nil
}

// checkEarly finds a fault in the table or the options before the long work starts.
func (o Options) checkEarly(ctx context.Context, t *Table) error {
	if err := fit.Check((*table.Samples)(t)); err != nil {
		return err
	}
	if len(o.Eps) == 0 {
		o.Eps = []float64{1}
	}
	return o.tryOnZero(ctx, t.Inputs, t.Outputs, fit.Span(t.X))
}

// tryOnZero has the compiler judge the options, on outputs that cost nothing.
func (o Options) tryOnZero(ctx context.Context, inputs, outputs []string, box fit.Box) error {
	var problem Problem
	for i, name := range inputs {
		problem.Variables = append(problem.Variables, fmt.Sprintf("%s=%v:%v", name, box[i].Lo, box[i].Hi))
	}
	for _, name := range outputs {
		problem.Formulas = append(problem.Formulas, name+" = 0")
	}
	o.Progress = nil
	_, err := Build(ctx, problem, o)
	return err
}

func forOutput(tolerances []float64, output int) float64 {
	return tolerances[min(output, len(tolerances)-1)]
}

// detail turns Eps into each output's units, so that a tight tolerance gets a model to match.
func (o Options) detail(t *Table) (sizes []float64) {
	if len(o.Eps) == 0 {
		return nil
	}
	for output, column := range t.Y {
		sizes = append(sizes, forOutput(o.Eps, output))
		if o.Relative {
			sizes[output] *= slices.Max(column) - slices.Min(column)
		}
	}
	return sizes
}

func smoothProblem(text string) Problem { return Problem{File: text, FileName: "smooth model"} }

func compileSmooth(ctx context.Context, smooth *fit.Model, options Options) (*Model, error) {
	m, err := Build(ctx, smoothProblem(smooth.Text), options.suitedTo(smooth, 1))
	if err != nil && ctx.Err() == nil && options.Precision == string(model.Float32) && len(options.Eps)+len(options.GradEps) == 0 {
		return Build(ctx, smoothProblem(smooth.Text), options.suitedTo(smooth, singleSlack))
	}
	return m, err
}

// suitedTo supplies the tolerances that are not given, as so many times their defaults.
func (o Options) suitedTo(smooth *fit.Model, slack float64) Options {
	if len(o.Eps) > 0 {
		return o
	}
	if len(o.GradEps) == 0 {
		o.Relative = true
		share := defaultSlopeShare
		if o.Precision == string(model.Float32) {
			share = singleSlopeShare
		}
		if n, err := o.norm(); err == nil && n.S == 1 {
			o.GradEps = []float64{slack * share}
		}
	}
	for _, quality := range smooth.Outputs {
		eps := slack * quality.Tolerance
		if o.Relative {
			eps /= quality.Range
		}
		o.Eps = append(o.Eps, twoDigits(eps))
	}
	return o
}

func (o Options) norm() (norm.Norm, error) {
	if o.Norm == "" {
		return norm.Default(), nil
	}
	return norm.Parse(o.Norm)
}

func twoDigits(v float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 1, 64), 64) // what is printed can be read
	return rounded
}

// compareWith evaluates the network on every so many rows.
func (m *Model) compareWith(ctx context.Context, t *Table, stride int) (*FitReport, error) {
	rows := (len(t.X[0]) + stride - 1) / stride
	x, y := make([]float64, rows*len(t.X)), make([]float64, rows*len(t.Y))
	for i, column := range t.X {
		for row := range rows {
			x[row*len(t.X)+i] = column[row*stride]
		}
	}
	if err := m.EvalBatch(ctx, x, y, nil); err != nil {
		return nil, err
	}
	report := &FitReport{Rows: len(t.X[0]), RowsCompared: rows}
	for o, column := range t.Y {
		r, squares := OutputFitReport{Name: t.Outputs[o], WorstRow: 1}, 0.0
		for row := range rows {
			miss := math.Abs(y[row*len(t.Y)+o] - column[row*stride])
			if squares += miss * miss / float64(rows); miss > r.RowsMax {
				r.RowsMax, r.WorstRow = miss, row*stride+1
			}
		}
		r.RowsRMS, r.RowsMax = twoDigits(math.Sqrt(squares)), twoDigits(r.RowsMax)
		report.Outputs = append(report.Outputs, r)
	}
	return report, nil
}
