package sobolev

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/pairing"
	"github.com/sobolev/sobolev/internal/table"
	"github.com/sobolev/sobolev/internal/train"
)

// TrainTarget is what a network learns: the formulas of a Problem, a Table, or another Network.
type TrainTarget struct {
	// Problem may also go with a Network, with Variables alone, which replace the ranges of its box.
	Problem Problem
	Table   *Table
	Network *Model
}

// fewestTrainingRows leaves one row to judge by.
const fewestTrainingRows = 10

// prepare returns the names, the box and the formula that a model of the target records, and a source of samples.
func (t TrainTarget) prepare(ctx context.Context, seed uint64) (model.Description, *train.Target, error) {
	switch formulas := t.Problem.hasFormulas(); {
	case t.Table != nil && !formulas && t.Network == nil && len(t.Problem.Variables) == 0:
		return t.Table.forTraining(seed)
	case t.Network != nil && !formulas && t.Table == nil:
		return t.Network.forTraining(ctx, t.Problem, seed)
	case formulas && t.Table == nil && t.Network == nil:
		return t.Problem.forTraining(ctx, seed)
	}
	return model.Description{}, nil, errors.New("give one target: formulas with their ranges, a table, or a network")
}

func describeBox(p pairing.Pairing) model.Description {
	d := model.Description{Inputs: p.Inputs}
	for _, side := range p.Box {
		d.Box = append(d.Box, [2]float64{side.Lo, side.Hi})
	}
	return d
}

func (p Problem) forTraining(ctx context.Context, seed uint64) (model.Description, *train.Target, error) {
	parsed, err := pairing.Parse(ctx, formula.Source(p))
	if err != nil {
		return model.Description{}, nil, err
	}
	d := describeBox(parsed)
	d.Target = formulaTarget(parsed.Target)
	var roots, leaves []formula.ID
	for _, output := range parsed.Target.Outputs {
		d.Outputs, roots = append(d.Outputs, output.Name), append(roots, output.Node)
	}
	for input := range d.Inputs {
		leaves = append(leaves, formula.ID(input))
	}
	inputs, outputs := len(leaves), len(roots)
	tapes := sync.Pool{New: func() any { return parsed.Target.Graph.Tape(roots, leaves) }}
	target, err := train.FromFunction(ctx, d.Box, outputs, func(s train.Samples) error {
		tape, _ := tapes.Get().(*formula.Tape)
		defer tapes.Put(tape)
		for i := range len(s.X) / inputs {
			tape.Gradients(s.X[i*inputs:][:inputs], s.Y[i*outputs:][:outputs], s.DY[i*outputs*inputs:][:outputs*inputs])
		}
		return nil
	}, seed)
	return d, target, err
}

func (m *Model) forTraining(ctx context.Context, ranges Problem, seed uint64) (model.Description, *train.Target, error) {
	paired, err := m.pairWith(ctx, ranges, true)
	if err != nil {
		return model.Description{}, nil, err
	}
	d, teacher := describeBox(paired), m.WithOutside(Extrapolate)
	d.Outputs = m.Outputs()
	target, err := train.FromFunction(ctx, d.Box, len(d.Outputs), func(s train.Samples) error { return teacher.Gradient(s.X, s.Y, s.DY) }, seed)
	return d, target, err
}

func (t *Table) forTraining(seed uint64) (model.Description, *train.Target, error) {
	d := model.Description{Inputs: slices.Clone(t.Inputs), Outputs: slices.Clone(t.Outputs)}
	if err := (*table.Samples)(t).Check(); err != nil {
		return d, nil, err
	}
	if rows := len(t.Y[0]); rows < fewestTrainingRows {
		return d, nil, fmt.Errorf("training needs at least %d rows, and the table has %d; try fit", fewestTrainingRows, rows)
	}
	for _, column := range t.X {
		d.Box = append(d.Box, [2]float64{slices.Min(column), slices.Max(column)})
	}
	target, err := train.FromTable(d.Box, train.Table{X: t.X, Y: t.Y, Slopes: t.Slopes}, seed)
	return d, target, err
}
