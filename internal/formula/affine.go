package formula

import (
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// form encloses a quantity on a cell twice: in value, and in centre + Σ slope·ε,
// where each input's ε runs from −1 to 1 across the cell. Linear terms that
// cancel in the formula cancel in the slopes too.
type form struct {
	value, centre interval.Interval
	parts         []part
}

type part struct {
	input int
	slope interval.Interval
	blame float64 // the input's share in the width of centre; it only steers bisection
}

// maxBlame keeps blame and its products finite.
const maxBlame = 1e150

func capped(size float64) float64 { return min(size, maxBlame) }

func (p part) weight() float64 { return capped(p.slope.Mag()) + p.blame }

// maxParts bounds the memory of one run, after which forms keep one input each.
const maxParts = 1 << 21

// affineRun runs a tape in affine arithmetic.
type affineRun struct {
	tape   *Tape
	forms  []form
	values []interval.Interval // each form's value, laid out for step.enclose
	factor form
	stored int // parts in this run
	work   int // parts added in all runs

	// The form that is being summed. position[input] is 1 + its index in sum.parts.
	sum      form
	position []int
}

func newAffineRun(t *Tape) *affineRun {
	return &affineRun{tape: t, forms: make([]form, t.slots()), values: make([]interval.Interval, t.slots()), position: make([]int, t.leaves)}
}

// run returns the form of the tape's first root, valid until the next run.
func (a *affineRun) run(cell []interval.Interval) *form {
	for i, side := range cell {
		f := &a.forms[i]
		f.value, f.centre, a.values[i] = side, interval.Point(side.Mid()), side
		f.parts = append(f.parts[:0], part{input: i, slope: interval.Point(side.Rad())})
	}
	a.stored = 0
	for i := range a.tape.steps {
		slot := a.tape.leaves + i
		a.step(&a.forms[slot], &a.tape.steps[i])
		a.values[slot] = a.forms[slot].value
		a.stored += len(a.forms[slot].parts)
	}
	return &a.forms[a.tape.roots[0]]
}

func (a *affineRun) step(dst *form, s *step) {
	switch s.op {
	case Sum:
		a.sum.centre = s.constant.enclosure
		for _, e := range s.edges {
			a.add(e.coef.enclosure, &a.forms[e.slot], 0)
		}
		a.finish(dst, s.enclose(a.values))
	case Product:
		a.power(dst, s.edges[0])
		for _, e := range s.edges[1:] {
			a.power(&a.factor, e)
			a.mul(dst, &a.factor)
		}
		dst.value = dst.value.Intersect(s.enclose(a.values))
	case Call, Power:
		a.apply(dst, &a.forms[s.edges[0].slot], s.expand)
	default:
		a.max(dst, &a.forms[s.edges[0].slot], &a.forms[s.edges[1].slot], s.enclose(a.values))
	}
}

// part is the sum's entry for an input.
func (a *affineRun) part(input int) *part {
	if a.position[input] == 0 {
		a.sum.parts = append(a.sum.parts, part{input: input})
		a.position[input] = len(a.sum.parts)
	}
	return &a.sum.parts[a.position[input]-1]
}

// add adds c·(f − origin) to the sum.
func (a *affineRun) add(c interval.Interval, f *form, origin float64) {
	a.sum.centre = a.sum.centre.Add(c.Mul(f.centre.Shift(-origin)))
	for _, p := range f.parts {
		total := a.part(p.input)
		total.slope = total.slope.Add(c.Mul(p.slope))
		total.blame = capped(total.blame + capped(c.Mag())*p.blame)
	}
	a.work += len(f.parts)
}

// addRemainder adds r to the sum, and blames it on the inputs that move f.
func (a *affineRun) addRemainder(r interval.Interval, f *form) {
	a.sum.centre = a.sum.centre.Add(r)
	total := totalWeight(f.parts)
	for _, p := range f.parts {
		if weight := p.weight(); weight > 0 {
			a.part(p.input).blame += capped(r.Width()) * (weight / total)
		}
	}
}

func totalWeight(parts []part) float64 {
	total := 0.0
	for _, p := range parts {
		total += p.weight()
	}
	return total
}

// finish moves the sum to dst, given another enclosure of the same quantity.
func (a *affineRun) finish(dst *form, plain interval.Interval) {
	radius := 0.0
	for _, p := range a.sum.parts {
		radius = interval.AddUp(radius, p.slope.Mag())
		a.position[p.input] = 0
	}
	own := a.sum.centre.Widen(radius)
	a.sum.value = plain.Intersect(own)
	if !own.IsFinite() || a.sum.centre.Width() > plain.Width() || a.stored > maxParts {
		a.sum.dropSlopes()
	}
	if a.stored > maxParts {
		a.sum.parts = a.sum.parts[:min(1, len(a.sum.parts))]
	}
	dst.value, dst.centre, dst.parts = a.sum.value, a.sum.centre, append(dst.parts[:0], a.sum.parts...)
	a.sum = form{parts: a.sum.parts[:0]}
}

// dropSlopes falls back on the plain value, where linearising lost more than it kept.
func (f *form) dropSlopes() {
	f.centre = f.value
	total := totalWeight(f.parts)
	for i, p := range f.parts {
		f.parts[i] = part{input: p.input}
		if total > 0 {
			f.parts[i].blame = capped(f.value.Width()) * (p.weight() / total)
		}
	}
}

// apply sets dst to a function of u: its tangent in the middle of u's range, and
// the better of the first-order and the second-order remainder.
func (a *affineRun) apply(dst, u *form, expand series.Expansion) {
	middle := u.value.Mid()
	coefficients := resize(&a.tape.coefficients, 5)
	at, over := coefficients[:2], coefficients[2:]
	expand(at, interval.Point(middle))
	expand(over, u.value)
	slope, offset := interval.Point(at[1].Mid()), u.value.Shift(-middle)
	remainder := interval.Entire()
	if over[1].IsFinite() {
		remainder = over[1].Sub(slope).Mul(offset)
	}
	if over[2].IsFinite() {
		remainder = remainder.Intersect(at[1].Sub(slope).Mul(offset).Add(over[2].Mul(offset.Sqr())))
	}
	a.sum.centre = at[0]
	a.add(slope, u, middle)
	a.addRemainder(remainder, u)
	a.finish(dst, over[0])
}

func (a *affineRun) power(dst *form, e edge) {
	base := &a.forms[e.slot]
	if e.exponent != 1 {
		a.apply(dst, base, func(s series.Series, at interval.Interval) { series.PowInt(s, at, e.exponent) })
		return
	}
	a.add(interval.Point(1), base, 0)
	a.finish(dst, base.value)
}

// mul multiplies u by v.
func (a *affineRun) mul(u, v *form) {
	midU, midV := u.value.Mid(), v.value.Mid()
	a.sum.centre = interval.Point(midU).Scale(midV)
	a.add(interval.Point(midV), u, midU)
	a.add(interval.Point(midU), v, midV)
	halfRemainder := u.value.Shift(-midU).Mul(v.value.Shift(-midV)).Scale(0.5)
	first, second := u, v
	if u.value.Width() > maxBlame { // narrowing the other factor would never help
		second = u
	} else if v.value.Width() > maxBlame {
		first = v
	}
	a.addRemainder(halfRemainder, first)
	a.addRemainder(halfRemainder, second)
	a.finish(u, u.value.Mul(v.value))
}

// max sets dst to v + relu(u − v), with the relu replaced by its chord's slope.
func (a *affineRun) max(dst, u, v *form, plain interval.Interval) {
	gap := &a.factor
	a.add(interval.Point(1), u, 0)
	a.add(interval.Point(-1), v, 0)
	a.finish(gap, u.value.Sub(v.value))
	below, above := max(-gap.value.Lo, 0), max(gap.value.Hi, 0)
	slope := 0.0
	if above > 0 {
		slope = capped(above) / (capped(above) + capped(below))
	}
	rest := interval.Point(1).Shift(-slope)
	a.add(interval.Point(slope), u, 0)
	a.add(rest, v, 0)
	a.addRemainder(interval.Interval{Hi: max(interval.MulUp(slope, below), interval.MulUp(rest.Hi, above))}, gap)
	a.finish(dst, plain)
}
