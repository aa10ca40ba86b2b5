// Package rates shows how errors fall as networks grow, for each method and beside the theory.
package rates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/pairing"
)

// Options say which networks Tabulate builds, and in which norms it measures them.
type Options struct {
	// Methods are among "auto", "linear" and "taylor". The default is all three.
	Methods []string
	// Order is the smoothness n that the taylor method and the theory's slopes use. The default is 3.
	Order int
	// P is the exponent of the norms W^{s,p}. The default is +Inf.
	P float64
	// MaxWeights ends each method's series. The default is 200,000.
	MaxWeights int
	// Progress, if set, is told of each network as it is begun.
	Progress func(stage string)
}

// Table shows how errors fall as networks grow. Its lists over norms are for s = 0, ½ and 1.
type Table struct {
	Norms   []string `json:"norms"`
	Order   int      `json:"order"`
	Methods []Series `json:"methods"`
	// Upper is −(n−s)/d, the slope of log error against log weights that Theorem 4.1 reaches, up to a logarithm.
	Upper []*float64 `json:"upper_slopes"`
	// Lower is −2(n−s)/d. By Theorem 4.3 no architecture that serves the whole ball of W^{n,∞} does better.
	// It is known for s = 0 and 1 with p = ∞, and is nil otherwise.
	Lower []*float64 `json:"lower_slopes"`
}

// Series is one method's series of networks.
type Series struct {
	Method string `json:"method"`
	Rows   []Row  `json:"rows"`
	// Slopes are fitted to log error against log weights over the later half of the rows; nil without two errors to fit.
	Slopes []*float64 `json:"slopes"`
	// Notes say why the series ended early, or why an error is missing.
	Notes []string `json:"notes"`
}

// Row is one network, built for a relative tolerance in W^{1,∞} or on a grid.
type Row struct {
	Eps     float64                `json:"eps,omitempty"`
	Grid    int                    `json:"grid,omitempty"`
	Weights int                    `json:"weights"`
	Layers  int                    `json:"layers"`
	Errors  []*sobolev.Measurement `json:"errors"` // nil where the norm cannot be measured
}

// Tabulate builds ever larger networks for a problem by each method, and measures their errors.
// A method that refuses the problem gets a note; it is an error only if all do.
func Tabulate(ctx context.Context, problem sobolev.Problem, options Options) (*Table, error) {
	options, err := options.completed()
	if err != nil {
		return nil, err
	}
	p, err := pairing.Parse(ctx, formula.Source(problem))
	if err != nil {
		return nil, err
	}
	table := newTable(options, len(p.Box))
	var refusals []error
	for _, method := range options.Methods {
		series := Series{Method: method, Rows: []Row{}, Notes: []string{}}
		refusal := series.grow(ctx, problem, options, table.Norms, len(p.Box))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if refusal != nil {
			series.Notes = append(series.Notes, refusal.Error())
		}
		if len(series.Rows) == 0 {
			refusals = append(refusals, fmt.Errorf("%s: %w", method, refusal))
		}
		for i := range table.Norms {
			series.Slopes = append(series.Slopes, series.slope(i))
		}
		table.Methods = append(table.Methods, series)
	}
	if len(refusals) == len(options.Methods) {
		return nil, errors.Join(refusals...)
	}
	return table, nil
}

func (o Options) completed() (Options, error) {
	all := []string{"auto", "linear", "taylor"}
	for _, method := range o.Methods {
		if !slices.Contains(all, method) {
			return o, fmt.Errorf("%q is not a method; choose from auto, linear, taylor", method)
		}
	}
	o.Methods = slices.DeleteFunc(all, func(method string) bool { return len(o.Methods) > 0 && !slices.Contains(o.Methods, method) })
	o.Order, o.P, o.MaxWeights = cmp.Or(o.Order, 3), cmp.Or(o.P, math.Inf(1)), cmp.Or(o.MaxWeights, 200_000)
	switch {
	case o.Order < 2:
		return o, fmt.Errorf("the order is %d, but the theorems need at least 2", o.Order)
	case o.MaxWeights < 0:
		return o, fmt.Errorf("the limit on weights is %d, but must be positive", o.MaxWeights)
	}
	return o, norm.Norm{P: o.P}.Validate()
}

func newTable(o Options, inputs int) *Table {
	table := &Table{Order: o.Order}
	for _, s := range []float64{0, 0.5, 1} {
		upper, lower := -(float64(o.Order)-s)/float64(inputs), (*float64)(nil)
		if s != 0.5 && math.IsInf(o.P, 1) {
			lower = new(2 * upper)
		}
		table.Norms = append(table.Norms, norm.Norm{S: s, P: o.P}.String())
		table.Upper, table.Lower = append(table.Upper, &upper), append(table.Lower, lower)
	}
	return table
}

// grow adds rows until the next network would be too large, or its error lost to rounding. It returns a build's refusal.
func (r *Series) grow(ctx context.Context, problem sobolev.Problem, o Options, norms []string, inputs int) error {
	const steps = 8
	for step := 1; step <= steps; step++ {
		row, build, growth := Row{Grid: 1 << step}, sobolev.Options{Method: r.Method, Grid: []int{1 << step}}, math.Pow(2, float64(inputs))
		switch r.Method {
		case "auto":
			row, growth = Row{Eps: math.Pow10(-step)}, 1
			build = sobolev.Options{Eps: []float64{row.Eps}, Relative: true}
		case "taylor":
			build.Order = o.Order
		}
		if o.Progress != nil {
			o.Progress(fmt.Sprintf("%s, network %d", r.Method, step))
		}
		model, err := sobolev.Build(ctx, problem, build)
		if err != nil {
			return err
		}
		row.Weights, row.Layers = model.Network().Weights(), model.Network().Layers()
		if step > 1 && row.Weights > o.MaxWeights {
			break
		}
		row.Errors = r.measure(ctx, model, norms)
		r.Rows = append(r.Rows, row)
		if growth/2*float64(row.Weights) > float64(o.MaxWeights) || !slices.ContainsFunc(row.Errors, significant) {
			break
		}
	}
	return nil
}

func (r *Series) measure(ctx context.Context, model *sobolev.Model, norms []string) []*sobolev.Measurement {
	const tolerance = 0.02 // finer than a logarithmic plot shows
	all := make([]*sobolev.Measurement, len(norms))
	for i, name := range norms {
		if measured, err := model.Measure(ctx, sobolev.Problem{}, sobolev.MeasureOptions{Norm: name, Tolerance: tolerance}); err == nil {
			all[i] = &measured
		} else if !slices.Contains(r.Notes, err.Error()) {
			r.Notes = append(r.Notes, err.Error())
		}
	}
	return all
}

func significant(m *sobolev.Measurement) bool { return m != nil && m.Estimate > m.Uncertainty }

func (r *Series) slope(at int) *float64 {
	var size, errs []float64
	for _, row := range r.Rows {
		if significant(row.Errors[at]) {
			size, errs = append(size, math.Log(float64(row.Weights))), append(errs, math.Log(row.Errors[at].Estimate))
		}
	}
	from := max(min(len(size)/2, len(size)-2), 0)
	if _, slope := stat.LinearRegression(size[from:], errs[from:], nil, false); !math.IsNaN(slope) && !math.IsInf(slope, 0) {
		return &slope
	}
	return nil
}
