package hunt

import (
	"fmt"
	"testing"

	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/norm"
)

func TestNoRandomProblemBreaksItsBound(t *testing.T) {
	const cases = 60
	verdicts := make([]Verdict, cases)
	t.Run("seed", func(t *testing.T) {
		for seed := range uint64(cases) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				c := NewCase(seed)
				outcome := Run(t.Context(), c, seed, 160)
				if verdicts[seed] = outcome.Verdict; outcome.Verdict == Unsound {
					t.Errorf("%v\n%v", c, outcome.Reason)
				}
			})
		}
	})
	sound := 0
	for _, verdict := range verdicts {
		if verdict == Sound {
			sound++
		}
	}
	if sound < cases*9/10 {
		t.Errorf("only %d of %d cases were built", sound, cases)
	}
}

func TestSearchFindsABoundThatIsTooSmall(t *testing.T) {
	problem, err := formula.Parse(formula.Source{Variables: []string{"x=0:1", "y=-1:1"}, Formulas: []string{"sin(pi*x)*exp(y)"}})
	if err != nil {
		t.Fatal(err)
	}
	result, err := compile.Compile(t.Context(), problem, compile.Options{Tolerance: norm.Tolerance{Eps: []float64{1e-3}, Norm: norm.Default()}})
	if err != nil {
		t.Fatal(err)
	}
	tightness, err := Search(problem, result, 1, 1000)
	if err != nil || tightness < 1.0/3 {
		t.Fatalf("the largest error found is %v of the bound: %v", tightness, err)
	}
	for i := range result.Outputs[0].Gradient {
		result.Outputs[0].Gradient[i] /= 4
	}
	if _, err := Search(problem, result, 1, 1000); err == nil {
		t.Error("a quarter of the bound passes")
	}
}
