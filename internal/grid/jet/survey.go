package jet

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
)

// These steer the bisection. They affect how tight the result is, never whether it holds.
const (
	tightEnough = 1.03    // times what points have shown
	negligible  = 0.003   // of the largest derivative of the same degree
	tightenWork = 4 << 20 // products of intervals, roughly
	leastSplits = 32
	mostSplits  = 4096
	mostRounds  = 200
	coverWork   = 1 << 28 // as tightenWork, in the search for finite bounds
	leastCells  = 256
	mostCells   = 100_000
	narrowest   = 0x1p-40 // of the box
)

// RoughError says where a derivative has no finite bound, or none could be found.
type RoughError struct {
	Node   formula.ID // the first operation at fault
	Degree int        // of its lowest such derivative
	Near   []float64
	// GaveUp says that the effort ran out, so the derivative may well have a bound.
	GaveUp bool
}

func (e *RoughError) Error() string {
	return fmt.Sprintf("a derivative of order %d has no bound near %v", e.Degree, e.Near)
}

type piece struct {
	cell []interval.Interval
	jet  Jet
}

type survey struct {
	*Program
	pieces []piece
	top    int       // the first monomial of the highest degree
	seen   []float64 // the largest size of each coefficient at a point
	tried  int
}

// Survey returns a finite jet that holds on the whole box, or a *RoughError.
// The coefficients of the highest degree are made tight, as far as a fixed effort goes.
func (p *Program) Survey(ctx context.Context) (Jet, error) {
	s := &survey{Program: p, seen: make([]float64, len(p.monomials))}
	for p.monomials[s.top].Degree < len(p.outer[0])-1 {
		s.top++
	}
	box := make([]interval.Interval, len(p.problem.Inputs))
	for i, input := range p.problem.Inputs {
		box[i] = interval.Interval{Lo: input.Lo, Hi: input.Hi}
	}
	if err := s.cover(ctx, box); err != nil {
		return nil, err
	}
	if err := s.tighten(ctx); err != nil {
		return nil, err
	}
	whole := s.pieces[0].jet
	for _, piece := range s.pieces[1:] {
		for k := range whole {
			whole[k] = whole[k].Hull(piece.jet[k])
		}
	}
	return whole, nil
}

// cover adds pieces with finite jets that make up the cell.
func (s *survey) cover(ctx context.Context, cell []interval.Interval) error {
	s.tried++
	jet := s.Expand(cell)
	if !jet.finite() {
		if _, ok := s.widest(cell); !ok || s.tried > s.afford(coverWork, leastCells, mostCells) {
			return s.fault(cell, ok)
		}
		return s.split(ctx, cell)
	}
	s.pieces = append(s.pieces, piece{cell, slices.Clone(jet)})
	centre := make([]interval.Interval, len(cell))
	for i, side := range cell {
		centre[i] = interval.Point(side.Mid())
	}
	for k, c := range s.Expand(centre) {
		s.seen[k] = max(s.seen[k], c.Mig())
	}
	return nil
}

func (s *survey) split(ctx context.Context, cell []interval.Interval) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	axis, _ := s.widest(cell)
	lower, upper := slices.Clone(cell), slices.Clone(cell)
	lower[axis].Hi, upper[axis].Lo = cell[axis].Mid(), cell[axis].Mid()
	if err := s.cover(ctx, lower); err != nil {
		return err
	}
	return s.cover(ctx, upper)
}

// widest picks, among the inputs that the output reads, the side that is the largest share of the box.
func (s *survey) widest(cell []interval.Interval) (axis int, ok bool) {
	most := narrowest
	for _, input := range s.inputs() {
		side := cell[input.id]
		if share := side.Width() / input.constants[0].Hi; share > most && side.Lo < side.Mid() && side.Mid() < side.Hi {
			axis, ok, most = int(input.id), true, share
		}
	}
	return axis, ok
}

// fault describes the cell that was expanded last.
func (s *survey) fault(cell []interval.Interval, gaveUp bool) error {
	culprit := s.steps[slices.IndexFunc(s.steps, func(st step) bool { return !st.jet.finite() })]
	first := slices.IndexFunc(culprit.jet, func(c interval.Interval) bool { return !c.IsFinite() })
	e := &RoughError{Node: culprit.id, Degree: s.monomials[first].Degree, GaveUp: gaveUp}
	for i, side := range cell {
		// Round away the last bisections, so that a fault at 0 is not reported at 4.5e-13.
		input := s.problem.Inputs[i]
		unit := math.Pow(10, math.Floor(math.Log10(input.Hi-input.Lo))-6)
		e.Near = append(e.Near, math.Round(side.Mid()/unit)*unit+0)
	}
	return e
}

// tighten splits the loosest pieces, round by round.
func (s *survey) tighten(ctx context.Context) error {
	splits := s.afford(tightenWork, leastSplits, mostSplits)
	for round := 0; round < mostRounds && splits > 0; round++ {
		pieces, excess := s.pieces, make([]float64, len(s.pieces))
		for i, piece := range pieces {
			excess[i] = s.excess(piece)
		}
		worst := slices.Max(excess)
		if worst <= negligible*slices.Max(s.seen[s.top:]) {
			break
		}
		s.pieces, s.tried = nil, 0
		for i, piece := range pieces {
			if excess[i] < worst/2 || splits == 0 {
				s.pieces = append(s.pieces, piece)
				continue
			}
			splits--
			if err := s.split(ctx, piece.cell); err != nil {
				return err
			}
		}
	}
	return nil
}

// excess is how much a split of the piece might gain.
func (s *survey) excess(p piece) (excess float64) {
	if _, ok := s.widest(p.cell); !ok {
		return 0
	}
	for k := s.top; k < len(p.jet); k++ {
		excess = max(excess, p.jet[k].Mag()-float64(tightEnough*s.seen[k]))
	}
	return excess
}
