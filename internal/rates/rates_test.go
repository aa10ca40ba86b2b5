package rates

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/sobolev/sobolev"
)

// Linear interpolation gains two orders in value, and loses one for each derivative.
func ExampleTabulate() {
	problem := sobolev.Problem{Formulas: []string{"x^2"}, Variables: []string{"x=0:1"}}
	table, err := Tabulate(context.Background(), problem, Options{Methods: []string{"linear"}, Order: 2})
	if err != nil {
		log.Fatal(err)
	}
	for i, norm := range table.Norms {
		fmt.Printf("%s: slope %.1f, in theory %.1f\n", norm, *table.Methods[0].Slopes[i], *table.Upper[i])
	}
	// Output:
	// Linf: slope -2.0, in theory -2.0
	// W0.5,inf: slope -1.5, in theory -1.5
	// W1,inf: slope -1.0, in theory -1.0
}

func TestTaylorRatesLieNearTheUpperBound(t *testing.T) {
	problem := sobolev.Problem{Formulas: []string{"exp(x)"}, Variables: []string{"x=0:1"}}
	table, err := Tabulate(t.Context(), problem, Options{Methods: []string{"taylor"}, MaxWeights: 20_000})
	if err != nil {
		t.Fatal(err)
	}
	for i, slope := range table.Methods[0].Slopes {
		if ratio := *slope / *table.Upper[i]; ratio < 0.6 || ratio > 1.2 { // the logarithm costs some of it
			t.Errorf("in %s the slope is %.2f, and the theory's %.2f", table.Norms[i], *slope, *table.Upper[i])
		}
	}
}
