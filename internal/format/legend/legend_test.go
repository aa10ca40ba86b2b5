package legend_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/sobolev/sobolev/internal/format/legend"
	"github.com/sobolev/sobolev/internal/model/modeltest"
)

func TestLines(t *testing.T) {
	m := modeltest.Hinge()
	m.Options.Side, m.Notes = "over", []string{"scaling applied"}
	want := []string{
		"A ReLU network of 5 weights, written by sobolev.",
		`Formula: "2*relu(x-y) + y + 1"`,
		"Input x", "  from 0 to 1",
		`Input x[1] is "y"`, "  from -1 to 1",
		"Output f", "  proved error in float64: value 1.24e-14, derivatives 2e-15",
		"No output is below its target (proved).",
		"Derivative bounds exclude a margin of 1e-15 around kinks.",
		`Note: "scaling applied"`,
	}
	if got := legend.Lines(m, []string{"x", "x[1]"}, m.Outputs); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestAGridSaysWhereItsKinksAre(t *testing.T) {
	m := modeltest.Hinge()
	m.Method = "linear"
	if text := strings.Join(legend.Lines(m, m.Inputs, m.Outputs), "\n"); !strings.Contains(text, "the box's faces") {
		t.Errorf("got\n%s", text)
	}
}

func TestUserTextIsQuotedWhole(t *testing.T) {
	m := modeltest.Hinge()
	text := strings.Repeat("a\\\n*/ ??/\r\u202e\x00θ", 50) + strings.Repeat("\U000e0001", 200) + `\`
	m.Target.Formula.Formulas[0] = text
	var read strings.Builder
	for _, line := range legend.Lines(m, m.Inputs, m.Outputs) {
		if len(line) > 250 || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("unsafe line %q", line)
		}
		if quote := strings.IndexByte(line, '"'); quote >= 0 {
			piece, err := strconv.Unquote(line[quote:])
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			read.WriteString(piece)
		}
	}
	if read.String() != text {
		t.Errorf("the pieces read %q", read.String())
	}
}
