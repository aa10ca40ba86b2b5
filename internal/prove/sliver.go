package prove

import (
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// slivers bounds what the pointwise bounds excuse: beside a kink of the formula the network may be on
// the other branch. That is a thin sliver, but an integral of the gradient's error feels it.
type slivers struct {
	gains   [][]float64 // by step and argument: the largest partial derivative on any box
	jumps   []float64   // flat: the largest jump of a Max step's gradient
	margins []float64   // by Max step
}

func newSlivers(p *program.Program) *slivers {
	v := &slivers{jumps: make([]float64, p.Derivatives), margins: make([]float64, len(p.Steps))}
	for _, step := range p.Steps {
		v.gains = append(v.gains, make([]float64, len(step.Args)))
	}
	return v
}

func (v *slivers) excuse(step *program.Step, s int, margin float64, jump []interval.Interval) {
	v.margins[s] = max(v.margins[s], margin)
	largest := program.GradientOf(step, v.jumps)
	for j := range largest {
		largest[j] = max(largest[j], jump[j].Mag())
	}
}

// means returns, flat, the p-th power mean over the box of how far each step's gradient is from that with the network's branches.
func (v *slivers) means(p *program.Program, box []interval.Interval, power float64) []float64 {
	means := make([]float64, p.Derivatives)
	kinks := make([]float64, len(p.Steps)) // the most that an exact step has along any line
	for s := range p.Steps {
		step := &p.Steps[s]
		mean := program.GradientOf(step, means)
		for k, arg := range step.Args {
			kinks[s] = add(kinks[s], kinks[arg])
			for j, e := range program.GradientOf(&p.Steps[arg], means) {
				slot := step.Slots[k][j]
				mean[slot] = add(mean[slot], mul(v.gains[s][k], e))
			}
		}
		if step.Kind != program.Max {
			continue
		}
		// The jump is the gradient of the lead of one branch over the other. Along a line, each straight
		// piece of the lead crosses the margin once at most, which bounds the integral of the jump's size.
		crossing := mul(add(kinks[s], 1), mul(2, v.margins[s]))
		for j, jump := range program.GradientOf(step, v.jumps) {
			side := box[step.Inputs[j]]
			if share := interval.DivUp(crossing, interval.MulDown(jump, interval.AddDown(side.Hi, -side.Lo))); jump > 0 {
				mean[j] = add(mean[j], mul(jump, interval.Pow(interval.Point(min(share, 1)), interval.Point(power).Recip()).Hi))
			}
		}
		kinks[s] = add(mul(2, kinks[s]), 1)
	}
	return means
}
