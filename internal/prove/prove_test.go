package prove_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/hunt"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/prove"
)

const (
	everyGadget = "sin(4*x)*y + abs(x - y)"
	eps         = 0.02
)

func parse(t *testing.T, text, x string) *formula.Problem {
	t.Helper()
	problem, err := formula.Parse(formula.Source{Variables: []string{x, "y=-1:1"}, Formulas: []string{text}})
	if err != nil {
		t.Fatal(err)
	}
	return problem
}

func build(t *testing.T) (*formula.Problem, *compile.Result) {
	t.Helper()
	problem := parse(t, everyGadget, "x=0:2")
	result, err := compile.Compile(t.Context(), problem, compile.Options{Tolerance: norm.Tolerance{Eps: []float64{eps}, Norm: norm.Default()}})
	if err != nil {
		t.Fatal(err)
	}
	return problem, result
}

func certificateOf(t *testing.T, result *compile.Result) *circuit.Certificate {
	t.Helper()
	var cert circuit.Certificate
	if err := json.Unmarshal(result.Certificate, &cert); err != nil {
		t.Fatal(err)
	}
	return &cert
}

func TestAStoredCertificateProvesTheSameBounds(t *testing.T) {
	problem, result := build(t)
	claim, err := compile.Check(t.Context(), problem, result.Network, result.Certificate, norm.Default())
	if err != nil {
		t.Fatal(err)
	}
	if got, want := claim.Outputs[0], result.Outputs[0]; got.Value != want.Value || !slices.Equal(got.Gradient, want.Gradient) || !slices.Equal(claim.Ranges, result.Ranges) {
		t.Errorf("proved %v, and then %v", want, got)
	}
}

func TestOneDamagedWeightIsRejected(t *testing.T) {
	problem, result := build(t)
	for name, values := range map[string][]float64{"weight": result.Network.Weight, "bias": result.Network.Bias} {
		for k, sound := range values {
			values[k] += 0.25 * max(math.Abs(sound), 1)
			claim, err := compile.Check(t.Context(), problem, result.Network, result.Certificate, norm.Default())
			if err == nil && claim.Outputs[0].Norm <= eps {
				t.Errorf("%s %d is %v for %v, and is still proved within %v", name, k, values[k], sound, claim.Outputs[0].Norm)
			}
			values[k] = sound
		}
	}
}

// Slight damage may pass, but then whatever is proved must hold.
func TestSlightDamageIsCounted(t *testing.T) {
	problem, result := build(t)
	random, proved := rand.New(rand.NewPCG(3, 4)), 0
	for trial := range uint64(40) {
		values := [][]float64{result.Network.Weight, result.Network.Bias}[trial%2]
		k := random.IntN(len(values))
		sound := values[k]
		values[k] *= 1 + math.Pow(10, -2-4*random.Float64())
		if claim, err := compile.Check(t.Context(), problem, result.Network, result.Certificate, norm.Default()); err == nil {
			proved++
			if _, err := hunt.Search(problem, &compile.Result{Network: result.Network, Claim: *claim}, trial, 200); err != nil {
				t.Error(err)
			}
		}
		values[k] = sound
	}
	if proved == 0 {
		t.Error("no damaged network was proved, so nothing was tested")
	}
}

func TestAnotherFormulaOrBoxIsRejected(t *testing.T) {
	_, result := build(t)
	for _, other := range []*formula.Problem{
		parse(t, "sin(4.1*x)*y + abs(x - y)", "x=0:2"), parse(t, "sin(4*x)*y + abs(x - 1.1*y)", "x=0:2"),
		parse(t, everyGadget+" + 0.1", "x=0:2"), parse(t, "x*y", "x=0:2"), parse(t, everyGadget, "x=0:2.2"),
	} {
		if claim, err := compile.Check(t.Context(), other, result.Network, result.Certificate, norm.Default()); err == nil && claim.Outputs[0].Norm <= eps {
			t.Errorf("%v is proved within %v", other.Source, claim.Outputs[0].Norm)
		}
	}
}

func TestAWeightOutOfPlaceIsRejected(t *testing.T) {
	problem, result := build(t)
	sources, _, _ := result.Network.Row(result.Network.Neurons() - 1)
	sources[len(sources)-1] = sources[0]
	if _, err := prove.Prove(t.Context(), problem, result.Network, certificateOf(t, result)); err == nil {
		t.Error("a row that reads one neuron twice is proved")
	}
}

// A subtotal is lifted off zero by its bias. Without that it would still sum rightly, but could switch off.
func TestASubtotalMustStayOn(t *testing.T) {
	problem := parse(t, "sin(3*x)*exp(y)", "x=0:1")
	options := compile.Options{Tolerance: norm.Tolerance{Eps: []float64{1e-3}, Norm: norm.Default()}, Setting: circuit.Setting{Single: true}}
	result, err := compile.Compile(t.Context(), problem, options)
	if err != nil {
		t.Fatal(err)
	}
	network, cert, subtotals := result.Network, certificateOf(t, result), 0
	for neuron := network.Inputs(); neuron < network.Inputs()+network.Hidden(); neuron++ {
		if slices.Contains(cert.Neurons, neuron) {
			continue
		}
		subtotals++
		bias := &network.Bias[neuron-network.Inputs()]
		lift := *bias
		if *bias = 0; subtotals%8 == 1 {
			if _, err := prove.Prove(t.Context(), problem, network, cert); err == nil {
				t.Errorf("neuron %d is proved without its bias", neuron)
			}
		}
		*bias = lift
	}
	if subtotals == 0 {
		t.Error("the network has no subtotal, so nothing was tested")
	}
}

func TestAPartitionMustCoverTheBox(t *testing.T) {
	problem, result := build(t)
	for _, splits := range [][]int{nil, {0, circuit.Leaf}, {circuit.Leaf, circuit.Leaf}, {2, circuit.Leaf, circuit.Leaf}} {
		cert := certificateOf(t, result)
		cert.Splits = splits
		if _, err := prove.Prove(t.Context(), problem, result.Network, cert); err == nil {
			t.Errorf("the partition %v is accepted", splits)
		}
	}
}

// No entry of a certificate is believed: with any number changed, the proof fails or what it proves holds.
func TestAnEditedCertificateProvesNothingFalse(t *testing.T) {
	problem, result := build(t)
	numbers := regexp.MustCompile(`-?[0-9][-+.0-9e]*`).FindAllIndex(result.Certificate, -1)
	random, proved := rand.New(rand.NewPCG(5, 6)), 0
	for trial := range uint64(600) {
		at := numbers[random.IntN(len(numbers))]
		edit := []string{"0", "1", "-1", "2", "3", "0.5", "1e-300", "1e300", "-1e300", "99999"}[random.IntN(10)]
		edited := slices.Concat(result.Certificate[:at[0]], []byte(edit), result.Certificate[at[1]:])
		claim, err := compile.Check(t.Context(), problem, result.Network, edited, norm.Default())
		if err != nil {
			continue
		}
		proved++
		if _, err := hunt.Search(problem, &compile.Result{Network: result.Network, Claim: *claim}, trial, 100); err != nil {
			t.Errorf("with %s for %s: %v", edit, result.Certificate[max(at[0]-30, 0):at[1]], err)
		}
	}
	if proved == 0 {
		t.Error("no edited certificate was proved, so nothing was tested")
	}
}
