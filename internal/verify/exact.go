package verify

import (
	"math/big"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// The most rational products, and pivots, that one exact decision may take.
const maxExactProducts, maxExactPivots = 1 << 17, 200

// exactForms writes units as exact affine functions of the position in a box,
// from 0 to 1 along each axis, given the states that a pass found on that box.
type exactForms struct {
	*pass
	box      []interval.Interval
	forms    map[int][]*big.Rat
	products int
}

// flat proves that the points of the box which meet these choices have no volume.
func (p *pass) flat(box []interval.Interval, choices []*choice) bool {
	e := exactForms{pass: p, box: box, forms: map[int][]*big.Rat{}}
	var rows [][]*big.Rat
	for _, c := range choices {
		form := e.form(int(c.unit))
		switch {
		case form == nil:
		case slices.ContainsFunc(form, func(v *big.Rat) bool { return v.Sign() != 0 }):
			row := e.zero()
			rational{}.subtract(row, big.NewRat(-int64(c.state), 1), form)
			rows = append(rows, row)
		case c.state == on: // a sum that is always 0 counts as off
			return true
		}
	}
	if len(rows) == 0 {
		return false
	}
	pivots := min(maxExactPivots, maxExactProducts/((len(rows)+len(box))*len(box)))
	t, _, _, solved := deepest(rational{}, rows, pivots)
	return solved && t.Sign() <= 0
}

func (e *exactForms) zero() []*big.Rat { return slices.Repeat([]*big.Rat{new(big.Rat)}, 1+e.inputs) }

// form is nil for a unit that depends on an undecided one, or takes too much work.
func (e *exactForms) form(u int) []*big.Rat {
	form, found := e.forms[u]
	if !found {
		form = e.compute(u)
		e.forms[u] = form
	}
	return form
}

func (e *exactForms) compute(u int) []*big.Rat {
	var q rational
	form := e.zero()
	if u == 0 {
		form[0] = q.of(1)
	} else if u <= e.inputs {
		form[0] = q.of(e.box[u-1].Lo)
		form[u] = new(big.Rat).Sub(q.of(e.box[u-1].Hi), form[0])
	}
	for _, t := range e.units[u].terms {
		source, weight, passing := t.source.unit(), t.weight, on
		if t.source.negated() {
			weight, passing = -weight, off
		}
		if source > e.inputs && e.state[source] == -passing {
			continue
		}
		e.products += len(form)
		if source > e.inputs && e.state[source] == undecided || e.products > maxExactProducts || e.form(source) == nil {
			return nil
		}
		q.subtract(form, q.of(-weight), e.form(source))
	}
	return form
}
