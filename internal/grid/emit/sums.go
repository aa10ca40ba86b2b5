package emit

import (
	"context"

	"github.com/sobolev/sobolev/relu"
)

// sums are outputs that grow as their basis is emitted, which then need not be kept.
type sums struct {
	coefficients [][]float64 // for each output
	outputs      []Value
	next         int
}

func newSums(coefficients [][]float64) *sums {
	s := &sums{coefficients: coefficients}
	for _, own := range coefficients {
		s.outputs = append(s.outputs, Value{terms: make([]relu.Term, 0, len(own))})
	}
	return s
}

// add gives each output a weight for every term of the basis, even a zero one.
func (s *sums) add(basis ...Value) {
	for _, v := range basis {
		for o := range s.outputs {
			s.outputs[o].accumulate(s.coefficients[o][s.next], v)
		}
		s.next++
	}
}

// finishUnlessDone is Finish for an emission that stops short when ctx ends.
func (e *Emitter) finishUnlessDone(ctx context.Context, outputs []Value) (*relu.Network, []relu.Range, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	net, ranges := e.Finish(outputs...)
	return net, ranges, nil
}
