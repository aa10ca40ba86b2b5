package relu_test

import (
	"fmt"
	"log"

	"github.com/sobolev/sobolev/relu"
)

// The tent 2x − 4·ReLU(x − ½), applied to itself, has two teeth on [0, 1].
func ExampleSparseConcatenate() {
	b := relu.NewBuilder(1)
	hinge := b.Hidden([]relu.Term{{Source: 0, Weight: 1}}, -0.5)
	b.Output([]relu.Term{{Source: 0, Weight: 2}, {Source: hinge, Weight: -4}}, 0)
	tent, _ := b.Finish()

	teeth, err := relu.SparseConcatenate(tent, tent)
	if err != nil {
		log.Fatal(err)
	}
	standard, err := teeth.Standard()
	if err != nil {
		log.Fatal(err)
	}
	y := make([]float64, 5)
	if err := relu.NewEvaluator(standard).Eval([]float64{0, 0.25, 0.5, 0.75, 1}, y); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y, standard.Layers(), teeth.IsStandard(), standard.IsStandard())
	// Output: [0 1 0 1 0] 4 false true
}
