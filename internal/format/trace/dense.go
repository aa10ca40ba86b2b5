package trace

import "github.com/sobolev/sobolev/relu"

// Chain applies dense layers to x, with a ReLU between each two.
func (t *Tracer) Chain(x []Form, layers []relu.Dense) []Form {
	for l, layer := range layers {
		t.Allow(int64(len(layer.Weight) + len(layer.Bias)))
		y := make([]Form, layer.Rows)
		for r := range y {
			row := layer.Weight[r*layer.Columns:]
			y[r] = t.Dot(layer.Columns, func(c int) (Form, Form) { return x[c], Constant(row[c]) })
			y[r] = t.Add(y[r], Constant(layer.Bias[r]))
			if l < len(layers)-1 {
				y[r] = t.Relu(y[r])
			}
		}
		x = y
	}
	return x
}
