package manual_test

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/tools/go/packages"

	"github.com/sobolev/sobolev"
)

// limits ties each phrase of a page to the constant that it states.
var limits = []struct{ page, phrase, folder, constant string }{
	{"README", "at most %s weights", "relu", "MaxWeights"},
	{"README", "and %s inputs", "internal/formula", "MaxInputs"},
	{"commands", "| weights of a network | %s |", "relu", "MaxWeights"},
	{"commands", "| inputs | %s |", "internal/formula", "MaxInputs"},
	{"commands", "| inputs | %s |", "internal/model", "MaxInputs"},
	{"commands", "problem file | %s,", "internal/formula", "MaxBytes"},
	{"commands", "nested %s deep", "internal/formula", "MaxNesting"},
	{"commands", "depends on | %s |", "internal/program", "MaxDerivatives"},
	{"commands", "| an ONNX file | %s |", "internal/format/exchange", "MaxBytes+1"},
	{"commands", "text table | %s |", "internal/table", "maxRecordSize"},
	{"commands", "comments apart | %s |", "internal/table", "maxTitles"},
	{"commands", "`.npy` array | %s |", "internal/table", "maxArrayColumns"},
	{"commands", "more than %s operations", "internal/compile", "maxAdvisedOperations"},
	{"commands", "within about %s weights", "internal/compile", "fewestLayersWeights"},
	{"formulas", "problem file | %s (", "internal/formula", "MaxBytes"},
	{"formulas", "(%s bytes)", "internal/formula", "MaxBytes"},
	{"formulas", "| %s deep", "internal/formula", "MaxNesting"},
	{"formulas", "| inputs | %s |", "internal/formula", "MaxInputs"},
	{"formulas", "| %s characters", "internal/formula", "maxNumberLength"},
	{"formats", "as JSON | %s |", "internal/format/tensorfile", "MaxHeaderBytes/2"},
	{"formats", "decoded | %s |", "internal/format/relufile", "maxCertificateBytes"},
	{"formats", "would pass %s", "internal/format/exchange", "MaxBytes+1"},
	{"formats", "may have %s elements", "internal/format/onnxread", "maxElements"},
	{"formats", "and %s axes", "internal/format/onnxread", "maxRank"},
	{"formats", "buffers of %s", "internal/format/nnet", "shortBuffer"},
	{"formats", "or %s bytes", "internal/format/nnet", "longBuffer"},
	{"firmware", "Past %s it is static", "internal/format/csource", "maxStack"},
	{"milp", "less than %s |", "internal/format/milp", "narrowest"},
	{"milp", "input past %s,", "internal/format/milp", "largestInput"},
	{"milp", "range passes %s |", "internal/format/milp", "largestOutput"},
	{"certify", "growing at about %s", "internal/verify", "queueBytes"},
	{"certify", "after %s boxes", "internal/verify", "blurredBoxes"},
	{"certify", "may be at most %s.", "internal/verify", "maxInputCoefficients"},
	{"measure", "more than %s derivatives", "internal/measure", "MaxOrder"},
	{"measure", "or %s partial derivatives", "internal/measure", "MaxPartials"},
	{"measure", "more than %s pieces", "internal/measure", "maxPieces"},
	{"papers", "from 2 to %s,", "internal/grid", "MaxOrder"},
	{"papers", "at most %s terms", "internal/grid", "maxTerms"},
	{"papers", "More than %s weights", "relu", "MaxWeights"},
	{"papers", "bits of a square or a product | %s |", "construct", "MaxBits"},
	{"papers", "factors of a product | %s |", "construct", "maxFactors"},
	{"papers", "| %s inputs,", "construct", "maxDimension"},
	{"papers", "order %s and", "construct", "maxOrder"},
	{"papers", "and %s terms |", "construct", "maxTerms"},
	{"papers", "| %s bumps", "construct", "maxBumps"},
	{"papers", "of order %s |", "construct", "maxBumpOrder"},
	{"fit", "| rows | %s,", "internal/fit", "MaxRows"},
	{"fit", "outputs | %s and", "internal/fit", "MaxInputs"},
	{"fit", "and %s |", "internal/fit", "MaxOutputs"},
	{"fit", "| a file | %s", "internal/table", "maxFileSize"},
	{"fit", "or %s numbers", "internal/table", "maxValues"},
	{"fit", "each input | %s:", "internal/fit", "maxTerms-1"},
	{"fit", "together | about %s;", "internal/fit", "maxTextTerms"},
	{"fit", "Up to %s other", "internal/fit", "maxExact"},
	{"fit", "at most %s centers", "internal/fit", "maxCenters"},
	{"fit", "| 1 to %s |", "internal/fit", "maxGridInputs"},
	{"fit", "(default %s)", ".", "defaultMaxCalls"},
	{"train", "outputs | %s |", "internal/train", "mostWidth"},
	{"train", "| inputs | %s |", "internal/model", "MaxInputs"},
	{"train", "| hidden layers | %s |", "internal/train", "mostLayers"},
	{"train", "between hidden layers | %s |", "internal/train", "mostWeights"},
	{"train", "| steps | %s |", "internal/train", "mostSteps"},
	{"train", "| at least %s |", ".", "fewestTrainingRows"},
	{"train", "up to %s others", "internal/train", "testPoints"},
}

// measuredLimits are the rows of tables that follow from no one constant.
var measuredLimits = []string{"periods of one sine or cosine", "points"}

func TestStatedLimitsAreTheCodes(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Dir: root, Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax}, "./...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages cannot be loaded:", err)
	}
	found := map[string][]string{}
	for _, limit := range limits {
		at := slices.IndexFunc(loaded, func(p *packages.Package) bool { return p.PkgPath == path.Join(module, limit.folder) })
		if at < 0 {
			t.Fatalf("there is no package %s", limit.folder)
		}
		result, err := types.Eval(token.NewFileSet(), loaded[at].Types, token.NoPos, limit.constant)
		if err != nil {
			t.Errorf("%s: %v", limit.folder, err)
			continue
		}
		value, _ := constant.Float64Val(result.Value)
		text, stated := doc(t, limit.page).text, false
		for _, spelling := range spellings(value) {
			if phrase := fmt.Sprintf(limit.phrase, spelling); strings.Contains(text, phrase) {
				found[limit.page], stated = append(found[limit.page], phrase), true
			}
		}
		if !stated {
			t.Errorf("%s does not say %q, from %s of %s", limit.page, fmt.Sprintf(limit.phrase, spellings(value)[0]), limit.constant, limit.folder)
		}
	}
	for _, p := range pages(t) {
		for _, table := range matches(`\| limit \|\n\|[-|]+\n((?:\|.*\n)+)`, p.text) {
			for row := range strings.Lines(table) {
				if !slices.ContainsFunc(slices.Concat(found[p.name()], measuredLimits), func(phrase string) bool { return strings.Contains(row, phrase) }) {
					t.Errorf("%s: no constant is checked against %s", p.name(), row)
				}
			}
		}
	}
}

func TestStatedPeriodsCanBeBuilt(t *testing.T) {
	stated := matches(`cosine \| about ([\d,]+)`, doc(t, "commands").text)[0]
	problem := sobolev.Problem{Formulas: []string{"sin(x)"}, Variables: []string{"x=0:2*pi*" + strings.ReplaceAll(stated, ",", "")}}
	if _, err := sobolev.Build(t.Context(), problem, sobolev.Options{Eps: []float64{0.1}, Norm: "Linf"}); err != nil {
		t.Errorf("%s periods are refused: %v", stated, err)
	}
}

// spellings lists the ways in which a page may write a number.
func spellings(v float64) []string {
	power := strings.NewReplacer("e+0", "e", "e-0", "e-", "e+", "e").Replace(strconv.FormatFloat(v, 'e', -1, 64))
	if v != math.Trunc(v) {
		return []string{power}
	}
	all := []string{message.NewPrinter(language.English).Sprintf("%.0f", v), power}
	for size, units := range map[float64][]string{1e6: {"million", "MB"}, 1e9: {"billion"}, 1 << 10: {"KiB"}, 1 << 20: {"MiB", "MB"}, 1 << 30: {"GiB", "GB"}} {
		for _, unit := range units {
			if math.Mod(v, size) == 0 {
				all = append(all, fmt.Sprintf("%.0f %s", v/size, unit))
			}
		}
	}
	return all
}
