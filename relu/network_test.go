package relu

import (
	"math"
	"strings"
	"testing"
)

func TestCounts(t *testing.T) {
	n := finished(denseBuilder(2, 3, 1))
	n.Weight[0], n.Bias[0] = 0, 0
	if n.Neurons() != 6 || n.Hidden() != 3 || n.Layers() != 2 || n.Weights() != 11 {
		t.Errorf("%d neurons, %d hidden, %d layers, %d weights", n.Neurons(), n.Hidden(), n.Layers(), n.Weights())
	}
}

func TestValidateNamesTheDamage(t *testing.T) {
	for want, damage := range map[string]func(n *Network){
		"needs an input layer":         func(n *Network) { n.LayerSize = n.LayerSize[:1] },
		"layer 1 has 0 neurons":        func(n *Network) { n.LayerSize[1] = 0 },
		"there are 3 biases":           func(n *Network) { n.Bias = n.Bias[1:] },
		"do not span":                  func(n *Network) { n.Column = n.Column[1:] },
		"row 1 run backwards":          func(n *Network) { n.RowStart[1] = 99 },
		"neuron 2 reads neuron 3":      func(n *Network) { n.Column[0] = 3 },
		"neuron 2 reads neuron -1":     func(n *Network) { n.Column[0] = -1 },
		"neuron 3 has the bias NaN":    func(n *Network) { n.Bias[1] = math.NaN() },
		"neuron 5 has the weight +Inf": func(n *Network) { n.Weight[8] = math.Inf(1) },
	} {
		n := finished(denseBuilder(2, 3, 1))
		damage(n)
		if err := n.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
