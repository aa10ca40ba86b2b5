package sobolev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sobolev/sobolev/internal/norm"
)

// RatesOptions say which networks Rates builds, and in which norms it measures them.
type RatesOptions struct {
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

// RateTable shows how errors fall as networks grow. Its lists over norms are for s = 0, ½ and 1.
type RateTable struct {
	Norms   []string      `json:"norms"`
	Order   int           `json:"order"`
	Methods []MethodRates `json:"methods"`
	// Upper is −(n−s)/d, the slope of log error against log weights that Theorem 4.1 reaches, up to a logarithm.
	Upper []*float64 `json:"upper_slopes"`
	// Lower is −2(n−s)/d. By Theorem 4.3 no architecture that serves the whole ball of W^{n,∞} does better.
	// It is known for s = 0 and 1 with p = ∞, and is nil otherwise.
	Lower []*float64 `json:"lower_slopes"`
}

// MethodRates is one method's series of networks.
type MethodRates struct {
	Method string    `json:"method"`
	Rows   []RateRow `json:"rows"`
	// Slopes are fitted to log error against log weights over the later half of the rows; nil without two errors to fit.
	Slopes []*float64 `json:"slopes"`
	// Notes say why the series ended early, or why an error is missing.
	Notes []string `json:"notes"`
}

// RateRow is one network, built for a relative tolerance in W^{1,∞} or on a grid.
type RateRow struct {
	Eps     float64        `json:"eps,omitempty"`
	Grid    int            `json:"grid,omitempty"`
	Weights int            `json:"weights"`
	Layers  int            `json:"layers"`
	Errors  []*Measurement `json:"errors"` // nil where the norm cannot be measured
}

// Rates builds ever larger networks for a problem by each method, and measures their errors.
// A method that refuses the problem gets a note; it is an error only if all do.
func Rates(ctx context.Context, problem Problem, options RatesOptions) (*RateTable, error) {
	options, err := options.completed()
	if err != nil {
		return nil, err
	}
	p, err := parsePairing(ctx, problem)
	if err != nil {
		return nil, err
	}
	table := newRateTable(options, len(p.box))
	var refusals []error
	for _, method := range options.Methods {
		series := MethodRates{Method: method, Rows: []RateRow{}, Notes: []string{}}
		refusal := series.grow(ctx, problem, options, table.Norms, len(p.box))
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

func (o RatesOptions) completed() (RatesOptions, error) {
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

func newRateTable(o RatesOptions, inputs int) *RateTable {
	table := &RateTable{Order: o.Order}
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
func (r *MethodRates) grow(ctx context.Context, problem Problem, o RatesOptions, norms []string, inputs int) error {
	const steps = 8
	for step := 1; step <= steps; step++ {
		row, build, growth := RateRow{Grid: 1 << step}, Options{Method: r.Method, Grid: []int{1 << step}}, math.Pow(2, float64(inputs))
		switch r.Method {
		case "auto":
			row, growth = RateRow{Eps: math.Pow10(-step)}, 1
			build = Options{Eps: []float64{row.Eps}, Relative: true}
		case "taylor":
			build.Order = o.Order
		}
		if o.Progress != nil {
			o.Progress(fmt.Sprintf("%s, network %d", r.Method, step))
		}
		model, err := Build(ctx, problem, build)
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

func (r *MethodRates) measure(ctx context.Context, model *Model, norms []string) []*Measurement {
	const tolerance = 0.02 // finer than a logarithmic plot shows
	all := make([]*Measurement, len(norms))
	for i, name := range norms {
		if measured, err := model.Measure(ctx, Problem{}, MeasureOptions{Norm: name, Tolerance: tolerance}); err == nil {
			all[i] = &measured
		} else if !slices.Contains(r.Notes, err.Error()) {
			r.Notes = append(r.Notes, err.Error())
		}
	}
	return all
}

func significant(m *Measurement) bool { return m != nil && m.Estimate > m.Uncertainty }

func (r *MethodRates) slope(at int) *float64 {
	var size, errs []float64
	for _, row := range r.Rows {
		if significant(row.Errors[at]) {
			size, errs = append(size, math.Log(float64(row.Weights))), append(errs, math.Log(row.Errors[at].Estimate))
		}
	}
	from := max(min(len(size)/2, len(size)-2), 0)
	if _, slope := stat.LinearRegression(size[from:], errs[from:], nil, false); finite(slope) {
		return &slope
	}
	return nil
}
