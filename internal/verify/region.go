package verify

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// region is the part of a box where some choices hold. Regions without volume
// are dropped: slopes count almost everywhere.
type region struct {
	box     []interval.Interval
	choices *choice
}

func (r region) middle() []float64 {
	x := make([]float64, len(r.box))
	for i, side := range r.box {
		x[i] = side.Mid()
	}
	return x
}

// constraint is what a choice implies: top + Σ slope[i]·(x[i] − centre[i]) ≥ 0.
type constraint struct {
	top   float64
	slope []float64
	noise float64 // the part of top that is due to rounding
	scale float64
}

// constraints reads the choices that cut the box of the last pass. If one never holds, possible is false.
func (p *pass) constraints(choices *choice) (all []constraint, cutting []*choice, possible bool) {
	var z reading
	for c := choices; c != nil; c = c.earlier {
		p.read(int(c.unit), &z)
		sign := float64(c.state)
		if centre := sign * z.coef[0]; centre < -z.radius {
			return nil, nil, false
		} else if centre > z.radius {
			continue
		}
		slope, slack := make([]float64, p.inputs), z.drift
		for s, v := range z.coef[1:] {
			if s < p.inputs {
				slope[s] = sign * v
			} else {
				slack += math.Abs(v) * p.size[1+s]
			}
		}
		top := interval.AddUp(sign*z.coef[0], p.up(slack))
		all, cutting = append(all, constraint{top, slope, z.drift, z.radius}), append(cutting, c)
	}
	return all, cutting, true
}

// narrow looks at the region of the last pass. It returns a smaller box around
// it and a point that is likely deep inside, or nil if the region has no volume.
func (p *pass) narrow(r region) (box []interval.Interval, inside []float64) {
	all, cutting, possible := p.constraints(r.choices)
	if !possible {
		return nil, nil
	}
	if len(all) == 0 {
		return r.box, r.middle()
	}
	rows, doubt := make([][]float64, len(all)), 1e-12
	for k, c := range all {
		rows[k] = append(make([]float64, 0, 1+p.inputs), c.top/c.scale)
		for i, side := range r.box {
			rows[k][0] += c.slope[i] * (side.Lo - p.centre[i]) / c.scale
			rows[k] = append(rows[k], c.slope[i]*(side.Hi-side.Lo)/c.scale)
		}
		doubt = max(doubt, 2*c.noise/c.scale)
	}
	depth, inside, multipliers, _ := deepest(rounded{}, rows, 8*(len(all)+p.inputs))
	if depth < 0 && p.contradict(all, multipliers) || depth < doubt && p.flat(r.box, cutting) {
		return nil, nil
	}
	for i, side := range r.box {
		inside[i] = side.Lo + inside[i]*(side.Hi-side.Lo)
	}
	return p.contract(r.box, all), inside
}

// contradict proves that a combination of the constraints fails on the whole box.
func (p *pass) contradict(all []constraint, multipliers []float64) bool {
	top, slopes := 0.0, make([]interval.Interval, p.inputs)
	for k, c := range all {
		if y := multipliers[k] / c.scale; y > 0 && y < math.MaxFloat64 {
			top = interval.AddUp(top, interval.MulUp(y, c.top))
			for i, v := range c.slope {
				slopes[i] = slopes[i].Add(interval.Point(v).Scale(y))
			}
		}
	}
	for i, slope := range slopes {
		top = interval.AddUp(top, interval.MulUp(slope.Mag(), p.size[1+i]))
	}
	return top < 0
}

// contract cuts off the ends of the box that some constraint rules out. It is nil if no volume is left.
func (p *pass) contract(box []interval.Interval, all []constraint) []interval.Interval {
	box = slices.Clone(box)
	for _, c := range all {
		best := c.top // the constraint's largest value
		for i, v := range c.slope {
			best = interval.AddUp(best, box[i].Shift(-p.centre[i]).Scale(v).Hi)
		}
		for i, v := range c.slope {
			side := &box[i]
			if v > 0 {
				side.Lo = max(side.Lo, interval.AddDown(side.Hi, -interval.DivUp(best, v)))
			} else if v < 0 {
				side.Hi = min(side.Hi, interval.AddUp(side.Lo, interval.DivUp(best, -v)))
			}
			if side.Lo >= side.Hi {
				return nil
			}
		}
	}
	return box
}
