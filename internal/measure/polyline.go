package measure

import (
	"sort"

	"github.com/sobolev/sobolev/internal/parallel"
)

// maxPieces is the most pieces, over all outputs, of a network that is integrated piece by piece.
const maxPieces = 1 << 20

// A polyline is a one-input network as a table: the values and slopes in the middle of each piece.
type polyline struct {
	cuts, middle, value, slope []float64
	outputs                    int
}

// tabulateNetwork puts a polyline in the place of the evaluator and adds its cuts, or drops all cuts if they are too many.
func (m *measurement) tabulateNetwork() {
	outputs := m.Network.Outputs()
	most := min(maxPieces/outputs, int(8*m.effort())/max(m.Work, 1))
	kinks, err := findKinks(m.ctx, m.Network, m.Box[0], most, int(m.effort()/8))
	if err != nil {
		m.cuts = nil
		return
	}
	p := &polyline{cuts: merged(m.Box[0], kinks), outputs: outputs}
	for i, end := range p.cuts[1:] {
		p.middle = append(p.middle, p.cuts[i]+(end-p.cuts[i])/2)
	}
	p.value, p.slope = make([]float64, len(p.middle)*outputs), make([]float64, len(p.middle)*outputs)
	m.inChunks(len(p.middle), 256, func(from, to int) {
		m.check(m.Evaluator.Gradient(p.middle[from:to], p.value[from*outputs:to*outputs], p.slope[from*outputs:to*outputs]))
	})
	m.cuts = merged(m.Box[0], m.cuts, p.cuts)
	m.Evaluator, m.Work = p, 200
}

// inChunks runs job on all cores, over consecutive ranges of at most size that cover 0 to count.
func (m *measurement) inChunks(count, size int, job func(from, to int)) {
	if count == 0 {
		return
	}
	m.check(parallel.Each(m.ctx, (count+size-1)/size, func(i int) error {
		job(i*size, min((i+1)*size, count))
		return nil
	}))
}

func (p *polyline) Eval(x, y []float64) error { return p.Gradient(x, y, nil) }

func (p *polyline) Gradient(x, y, dy []float64) error {
	piece := 0
	for i, at := range x {
		if at < p.cuts[piece] || at > p.cuts[piece+1] {
			piece = sort.SearchFloat64s(p.cuts[1:len(p.middle)], at)
		}
		for j := range p.outputs {
			slope := p.slope[piece*p.outputs+j]
			y[i*p.outputs+j] = p.value[piece*p.outputs+j] + slope*(at-p.middle[piece])
			if dy != nil {
				dy[i*p.outputs+j] = slope
			}
		}
	}
	return nil
}
