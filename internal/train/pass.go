package train

import (
	"slices"

	"github.com/sobolev/sobolev/internal/kernel"
)

// A pass finds the gradient of the loss on one shard of a batch. Its matrices have a row
// for each point. Index i is the input side of layer i in h, reach and tangent, and its output side elsewhere.
type pass struct {
	*network
	loss     *loss
	draw     func(first uint64, into Samples) error
	samples  Samples
	gradient []layer

	h, z    []kernel.Matrix // after and before the ReLU
	reach   []kernel.Matrix // the derivative of one output by h
	delta   []kernel.Matrix // and by z
	tangent []kernel.Matrix // the derivative of h along the error of that output's gradient
	blame   []kernel.Matrix // the derivative of the loss by z
	ones    kernel.Matrix
}

func newPass(n *network, l *loss, t *Target) *pass {
	in, out := n.sizes[:len(n.layers)], n.sizes[1:]
	p := &pass{
		network: n, loss: l, draw: t.draw, samples: t.newSamples(shardPoints), gradient: newLayers(n.sizes),
		h: perPoint(in), z: perPoint(out), reach: perPoint(in), delta: perPoint(out), tangent: perPoint(in), blame: perPoint(out),
		ones: kernel.NewMatrix(1, shardPoints),
	}
	copy(p.ones.Row(0), slices.Repeat([]float32{1}, shardPoints))
	return p
}

// load takes the samples from number first on.
func (p *pass) load(first uint64) error {
	if err := p.draw(first, p.samples); err != nil {
		return err
	}
	for point := range shardPoints {
		row := p.h[0].Row(point)
		for i, s := range p.loss.inputs {
			row[i] = float32(s.toUnit(p.samples.X[point*len(row)+i]))
		}
	}
	return nil
}

func (p *pass) forward() {
	for i, l := range p.layers {
		p.z[i].MultiplyAdd(p.h[i].Plain(), l.weights(), l.bias())
		if i+1 < len(p.layers) {
			p.h[i+1].Gate(p.z[i], p.z[i])
		}
	}
}

// differentiate sets the gradient to that of half the loss, as a mean over the loaded points.
func (p *pass) differentiate() {
	p.forward()
	for i := range p.layers {
		clear(p.gradient[i].Entries())
		clear(p.blame[i].Entries())
	}
	inputs := len(p.loss.inputs)
	for output := range p.loss.outputs {
		p.blameValue(output)
		if weights := p.loss.slope[output*inputs:][:inputs]; slices.Max(weights) > 0 {
			p.findSlopes(output)
			p.compareSlopes(output, weights)
			p.blameSlopes()
		}
	}
	p.backward()
}

func (p *pass) blameValue(output int) {
	last, outputs := len(p.layers)-1, len(p.loss.outputs)
	for point := range shardPoints {
		miss := float64(p.z[last].Row(point)[output]) - p.loss.outputs[output].toUnit(p.samples.Y[point*outputs+output])
		p.blame[last].Row(point)[output] = pull(miss, p.loss.value[output])
	}
}

// findSlopes sweeps back from one output, which leaves its gradient in reach[0].
func (p *pass) findSlopes(output int) {
	last := len(p.layers) - 1
	clear(p.delta[last].Entries())
	for point := range shardPoints {
		p.delta[last].Row(point)[output] = 1
	}
	for i := last; i >= 0; i-- {
		p.reach[i].Multiply(p.delta[i].Plain(), p.turned[i])
		if i > 0 {
			p.delta[i-1].Gate(p.reach[i], p.z[i-1])
		}
	}
}

// largestMiss clips a scaled error. Near a singular edge, as of sqrt(x), one point would swamp its batch.
const largestMiss = 1e3

// pull is the derivative of half the loss by one point's error.
func pull(miss, weight float64) float32 {
	return float32(min(max(miss, -largestMiss), largestMiss) * weight / shardPoints)
}

func (p *pass) compareSlopes(output int, weights []float64) {
	inputs, outputs := len(weights), len(p.loss.outputs)
	for i, weight := range weights {
		toUnit := p.loss.inputs[i].radius / p.loss.outputs[output].radius
		for point := range shardPoints {
			var miss float64
			if weight > 0 {
				miss = float64(p.reach[0].Row(point)[i]) - toUnit*p.samples.DY[(point*outputs+output)*inputs+i]
			}
			p.tangent[0].Row(point)[i] = pull(miss, weight)
		}
	}
}

// blameSlopes carries the error of the slopes forward. It has two effects. With every ReLU's
// state fixed, the slopes are linear in each weight: that is all that automatic differentiation
// sees. But moving a kink also hands points from one slope to another, and the loss of such a
// point jumps by reach·tangent. That part is a Dirac delta at z = 0, for which a narrow hat stands in.
func (p *pass) blameSlopes() {
	for i, l := range p.layers {
		weights := p.gradient[i].weights()
		weights.MultiplyAdd(p.tangent[i].T(), p.delta[i], weights)
		if i+1 < len(p.layers) {
			next := p.tangent[i+1]
			next.Multiply(p.tangent[i].Plain(), l.weights())
			p.blame[i].AddNearZero(p.reach[i+1], next, p.z[i], p.sharpness[i])
			next.Gate(next, p.z[i])
		}
	}
}

// backward turns the blame of every neuron into that of the weights.
func (p *pass) backward() {
	for i, g := range slices.Backward(p.gradient) {
		g.weights().MultiplyAdd(p.h[i].T(), p.blame[i], g.weights())
		g.bias().Multiply(p.ones.Plain(), p.blame[i])
		if i > 0 {
			p.reach[i].Multiply(p.blame[i].Plain(), p.turned[i])
			p.blame[i-1].AddGated(p.reach[i], p.z[i-1])
		}
	}
}
