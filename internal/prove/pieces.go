package prove

import (
	"context"
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
)

// cellsPerPiece and spareCells bound the bisection, so that a false claim fails in finite time.
const (
	cellsPerPiece = 64
	spareCells    = 200_000
)

// affine is slope·u + offset.
type affine struct{ slope, offset interval.Interval }

// branch is a stretch of the argument u on which no mirror switches: t = sign·u + offset.
type branch struct {
	u      interval.Interval
	sign   float64
	offset interval.Interval
}

// within is the part of the branch on which t may lie in the given range, if there is one.
func (br branch) within(t interval.Interval) (interval.Interval, bool) {
	u := t.Sub(br.offset).Scale(br.sign)
	u = interval.Interval{Lo: max(u.Lo, br.u.Lo), Hi: min(u.Hi, br.u.Hi)}
	return u, u.Lo <= u.Hi
}

// pieces visits every pattern of mirrors and knots that a run may produce. Each is
// checked a blur past its ends, which covers ties and hinges that rounding switches early or late.
type pieces struct {
	*bankProof
	cell    *cell
	splines [][]affine // for each node's line and then each curve's, by piece: the part in t
	current []affine   // the same in u, on the piece being checked
	budget  int
}

// boundCurves fills in the value and slope errors of each curve.
func (b *bankProof) boundCurves(ctx context.Context) error {
	p := &pieces{bankProof: b, cell: newCell(b), budget: spareCells}
	for n := range b.Nodes {
		p.splines = append(p.splines, b.spline(&b.Nodes[n].Line))
	}
	for k := range b.Curves {
		p.splines = append(p.splines, b.spline(&b.Curves[k].Line))
	}
	p.current = make([]affine, len(p.splines))
	return p.mirror(ctx, branch{u: b.reach, sign: 1}, 0)
}

// spline returns the part of a line in t on each piece, working outwards from the piece on which all hinges are off.
func (b *bankProof) spline(l *circuit.Line) []affine {
	spline, pivot := make([]affine, len(l.Bends)+1), min(b.Pivot, len(l.Bends))
	spline[pivot] = affine{interval.Point(l.Slope), interval.Point(l.Offset)}
	switchOn := func(from affine, i int) affine {
		bend := interval.Point(l.Bends[i] * b.Facing(i))
		return affine{from.slope.Add(bend), from.offset.Sub(bend.Scale(b.Knots[i]))}
	}
	for i := pivot; i < len(l.Bends); i++ {
		spline[i+1] = switchOn(spline[i], i)
	}
	for i := pivot - 1; i >= 0; i-- {
		spline[i] = switchOn(spline[i+1], i)
	}
	return spline
}

func (p *pieces) mirror(ctx context.Context, br branch, depth int) error {
	if depth == len(p.Mirrors) {
		return p.knots(ctx, br)
	}
	at := interval.Point(p.Mirrors[depth].At)
	blurred := at.Widen(p.drift)
	if u, reached := br.within(interval.Interval{Lo: math.Inf(-1), Hi: blurred.Hi}); reached {
		if err := p.mirror(ctx, branch{u, br.sign, br.offset}, depth+1); err != nil {
			return err
		}
	}
	if u, reached := br.within(interval.Interval{Lo: blurred.Lo, Hi: math.Inf(1)}); reached {
		return p.mirror(ctx, branch{u, -br.sign, at.Scale(2).Sub(br.offset)}, depth+1)
	}
	return nil
}

func (p *pieces) knots(ctx context.Context, br branch) error {
	for piece := range len(p.Knots) + 1 {
		between := interval.Entire()
		if piece > 0 {
			between.Lo = interval.AddDown(p.Knots[piece-1], -p.blurs[piece-1])
		}
		if piece < len(p.Knots) {
			between.Hi = add(p.Knots[piece], p.blurs[piece])
		}
		u, reached := br.within(between)
		if !reached {
			continue
		}
		for l, spline := range p.splines {
			a := spline[min(piece, len(spline)-1)]
			p.current[l] = affine{a.slope.Scale(br.sign), a.offset.Add(a.slope.Mul(br.offset))}
		}
		p.budget += cellsPerPiece
		if err := p.bisect(ctx, u); err != nil {
			return err
		}
	}
	return nil
}

// bisect splits u until every part meets the claims.
func (p *pieces) bisect(ctx context.Context, u interval.Interval) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	failed, hopeless := p.cell.check(u, p.current)
	if failed == circuit.None {
		return nil
	}
	mid := u.Mid()
	if p.budget--; hopeless || p.budget < 0 || mid <= u.Lo || mid >= u.Hi {
		return &Failure{Cause: CurveError, Step: p.Curves[failed].Step, At: mid}
	}
	if err := p.bisect(ctx, interval.Interval{Lo: u.Lo, Hi: mid}); err != nil {
		return err
	}
	return p.bisect(ctx, interval.Interval{Lo: mid, Hi: u.Hi})
}
