package train

import (
	"math"
	"math/rand/v2"

	"github.com/sobolev/sobolev/internal/kernel"
	"github.com/sobolev/sobolev/relu"
)

// A layer has a column for each neuron, a row for each source, and a last row of biases.
type layer struct{ kernel.Matrix }

func (l layer) weights() kernel.Matrix { return l.Slice(0, l.Rows-1) }
func (l layer) bias() kernel.Matrix    { return l.Slice(l.Rows-1, l.Rows) }

// newLayers returns zeros for a network with these numbers of neurons, from the inputs to the outputs.
func newLayers(sizes []int) []layer {
	layers := make([]layer, len(sizes)-1)
	for i := range layers {
		layers[i] = layer{kernel.NewMatrix(sizes[i]+1, sizes[i+1])}
	}
	return layers
}

// network is the dense network in training, on scaled inputs and outputs.
type network struct {
	sizes  []int
	layers []layer
	turned []kernel.Matrix // the transposes of the weights
	// sharpness has for each hidden neuron, in every row of a shard, the inverse of the width of its kink.
	sharpness []kernel.Matrix
}

func newNetwork(sizes []int) *network {
	n := &network{sizes: sizes, layers: newLayers(sizes), sharpness: perPoint(sizes[1 : len(sizes)-1])}
	for i := range n.layers {
		n.turned = append(n.turned, kernel.NewMatrix(sizes[i+1], sizes[i]))
	}
	return n
}

// perPoint returns for each size a matrix with a row for each point of a shard.
func perPoint(sizes []int) (matrices []kernel.Matrix) {
	for _, size := range sizes {
		matrices = append(matrices, kernel.NewMatrix(shardPoints, size))
	}
	return matrices
}

// Heuristics for the first weights.
const (
	firstDeviation = 0.5 // of each neuron
	passThrough    = 4   // the weight from the neuron in the same place one layer before, against all the others together
	kinkDraws      = 6   // a kink lies at the lowest of so many points
)

// initialise draws the hidden layers so that every neuron varies about as much, and has its kink
// at one of the points that p holds. None is then dead or linear from the start. Layers after the
// first start close to the identity, without which deep, narrow networks hardly learn.
func (n *network) initialise(p *pass, random *rand.Rand) {
	for i, l := range n.layers[:len(n.layers)-1] {
		draws := 1
		l.randomise(random)
		if i > 0 {
			draws = kinkDraws
			for j := range min(l.Rows-1, l.Columns) {
				l.Row(j)[j] += float32(passThrough * math.Sqrt(float64(l.Rows)))
			}
		}
		p.forward()
		for j := range l.Columns {
			lowest := float32(math.Inf(1))
			for range draws {
				lowest = min(lowest, p.z[i].Row(random.IntN(shardPoints))[j])
			}
			l.bias().Row(0)[j] = -lowest
			l.scaleNeuron(j, float32(firstDeviation/deviation(p.z[i], j)))
		}
	}
	p.forward()
}

func (l layer) randomise(random *rand.Rand) {
	for source := range l.Rows - 1 {
		for j := range l.Columns {
			l.Row(source)[j] = float32(random.NormFloat64())
		}
	}
}

func (l layer) scaleNeuron(j int, factor float32) {
	for source := range l.Rows {
		l.Row(source)[j] *= factor
	}
}

// deviation is that of one column, but never near zero.
func deviation(m kernel.Matrix, column int) float64 {
	var sum, squares float64
	for i := range m.Rows {
		v := float64(m.Row(i)[column] - m.Row(0)[column])
		sum, squares = sum+v, squares+v*v
	}
	mean := sum / float64(m.Rows)
	return math.Sqrt(max(squares/float64(m.Rows)-mean*mean, 1e-8))
}

// kinkWidth is how far from a kink a point still pulls at it, in deviations of the neuron. It is a heuristic.
const kinkWidth = 0.2

// fitKinks sets the widths of the kinks from the points that p last ran.
func (n *network) fitKinks(p *pass) {
	for i, s := range n.sharpness {
		for j := range s.Columns {
			s.Row(0)[j] = float32(1 / (kinkWidth * deviation(p.z[i], j)))
		}
		for point := 1; point < s.Rows; point++ {
			copy(s.Row(point), s.Row(0))
		}
	}
}

func (n *network) transpose(layer int) { n.turned[layer].Transpose(n.layers[layer].weights()) }

// unscaled returns the layers as a network in the target's own units.
func (l *loss) unscaled(layers []layer) *relu.Network {
	n, first := &relu.Network{LayerSize: []int{len(l.inputs)}, RowStart: []int{0}}, 0
	for i, from := range layers {
		n.LayerSize = append(n.LayerSize, from.Columns)
		for j := range from.Columns {
			out := scale{0, 1}
			if i == len(layers)-1 {
				out = l.outputs[j]
			}
			bias := float64(from.bias().Row(0)[j])
			for source := range from.Rows - 1 {
				weight := float64(from.Row(source)[j])
				if i == 0 {
					weight /= l.inputs[source].radius
					bias -= weight * l.inputs[source].centre
				}
				n.Column, n.Weight = append(n.Column, int32(first+source)), append(n.Weight, weight*out.radius)
			}
			n.RowStart, n.Bias = append(n.RowStart, len(n.Weight)), append(n.Bias, bias*out.radius+out.centre)
		}
		first += from.Rows - 1
	}
	return n
}
