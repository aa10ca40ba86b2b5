package relu_test

import (
	"fmt"
	"log"

	"github.com/sobolev/sobolev/relu"
)

// |x| is 2·ReLU(x) − x: one neuron and one skip connection.
func Example() {
	b := relu.NewBuilder(1)
	positive := b.Hidden([]relu.Term{{Source: 0, Weight: 1}}, 0)
	b.Output([]relu.Term{{Source: positive, Weight: 2}, {Source: 0, Weight: -1}}, 0)
	net, _ := b.Finish()

	x := []float64{-3, 2}
	y, dy := make([]float64, 2), make([]float64, 2)
	if err := relu.NewEvaluator(net).Gradient(x, y, dy); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y, dy)

	chain, err := net.Chain([]relu.Range{{Lo: -4, Hi: 4}, {Lo: -4, Hi: 4}, {Lo: 0, Hi: 4}})
	if err != nil {
		log.Fatal(err)
	}
	for layer := range chain.Layers() {
		fmt.Println(layer.Weight, layer.Bias)
	}
	// Output:
	// [3 2] [-1 1]
	// [1 1] [0 4.03125]
	// [2 -1] [4.03125]
}
