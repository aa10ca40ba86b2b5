package milp

import (
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
)

const hingeLP = `Minimize
 objective: + 0 x + 0 y + f
Subject To
 n2_def: + n2_pos - 0.5 n2_neg - 0.5 x + 0.5 y = 0
 n2_if_off: + n2_pos - n2_on <= 0
 n2_if_on: + n2_neg + n2_on <= 1
 n3_def: + f - y - 4 n2_pos = 1
Bounds
 0 <= x <= 1
 -1 <= y <= 1
 0 <= f <= 6
 0 <= n2_pos <= 1
 0 <= n2_neg <= 1
Binaries
 n2_on
End
`

const hingeMPS = `NAME network FREE
ROWS
 N objective
 E n2_def
 L n2_if_off
 L n2_if_on
 E n3_def
COLUMNS
 x objective 0
 x n2_def -0.5
 y objective 0
 y n2_def 0.5
 y n3_def -1
 f objective 1
 f n3_def 1
 n2_pos n2_def 1
 n2_pos n2_if_off 1
 n2_pos n3_def -4
 n2_neg n2_def -0.5
 n2_neg n2_if_on 1
 MARKER 'MARKER' 'INTORG'
 n2_on n2_if_off -1
 n2_on n2_if_on 1
 MARKER 'MARKER' 'INTEND'
RHS
 rhs_set n2_if_on 1
 rhs_set n3_def 1
BOUNDS
 LO bound_set x 0
 UP bound_set x 1
 LO bound_set y -1
 UP bound_set y 1
 LO bound_set f 0
 UP bound_set f 6
 LO bound_set n2_pos 0
 UP bound_set n2_pos 1
 LO bound_set n2_neg 0
 UP bound_set n2_neg 1
 LO bound_set n2_on 0
 UP bound_set n2_on 1
ENDATA
`

var writers = map[string]func(io.Writer, *model.Model) (string, error){hingeLP: WriteLP, hingeMPS: WriteMPS}

func TestText(t *testing.T) {
	comments := regexp.MustCompile(`(?m)^[\\*] .*\n`)
	for want, write := range writers {
		m := modeltest.Hinge()
		m.Target.Formula.Formulas[0] += "\nEnd\rENDATA\n"
		var text strings.Builder
		summary, err := write(&text, m)
		if err != nil {
			t.Fatal(err)
		}
		if got := comments.ReplaceAllString(text.String(), ""); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
		if want := "binaries 1, continuous variables 5, constraints 4, coefficients from 0.5 to 4"; summary != want {
			t.Errorf("the summary is %q, want %q", summary, want)
		}
	}
}

func TestLinesAreShort(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, write := range writers {
		for range 10 {
			m := modeltest.Random(random, 0)
			m.Inputs[0], m.Outputs[0] = strings.Repeat("long", 100), strings.Repeat("\U000e0001", 100)
			var text strings.Builder
			if _, err := write(&text, m); err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(text.String()) {
				if len(line) > 255 {
					t.Fatalf("this line has %d bytes: %s", len(line), line)
				}
			}
		}
	}
}

func TestSafeNames(t *testing.T) {
	for names, want := range map[string]string{
		"x exit T_in v2":               "x exit T_in v2",
		"inflow NaN_x max FREE end st": "v_inflow v_NaN_x v_max v_FREE v_end v_st",
		"e E1 3d _a name objective":    "v_e v_E1 v_3d v__a v_name v_objective",
		"T[0] T(0) T_0_":               "T_0__2 T_0__3 T_0_",
		"θ Ω theta σς":                 "theta_2 Omega theta sigmasigma",
		"n3_pos n3 n3 rhs_set":         "v_n3_pos n3 v_n3_2 v_rhs_set",
		"max v_max":                    "v_max_2 v_max",
	} {
		if got := safeNames(strings.Fields(names)); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("safeNames(%s) = %v, want %s", names, got, want)
		}
	}
}
