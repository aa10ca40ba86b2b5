// Package norm names the Sobolev norms W^{s,p} and bounds them from pointwise bounds.
package norm

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Norm is W^{S,P}: S derivatives, integrated to the power P, which may be +Inf.
type Norm struct{ S, P float64 }

// Default is W^{1,∞}, the larger of the value error and the derivative errors.
func Default() Norm { return Norm{S: 1, P: math.Inf(1)} }

const number = `([0-9]*\.?[0-9]+|inf)`

var (
	decoration = strings.NewReplacer("^", "", "_", "", "{", "", "}", "", "(", "", ")", "", " ", "",
		"∞", "inf", `\infty`, "inf", "infinity", "inf", "infty", "inf", "¹", "1", "²", "2")
	spelling = regexp.MustCompile(`^(?:l` + number + `|h` + number + `|w` + number + `,` + number + `)$`)
)

// Parse reads a name such as Linf, L2, H1, W1,inf or W^{0.5,2}.
func Parse(text string) (Norm, error) {
	parts := spelling.FindStringSubmatch(decoration.Replace(strings.ToLower(text)))
	if parts == nil {
		return Norm{}, fmt.Errorf("%q is not a norm: write Lp, Hs or Ws,p, such as Linf, L2, H1, W1,inf or W0.5,2", text)
	}
	value := func(part int) float64 {
		v, _ := strconv.ParseFloat(parts[part], 64) // the pattern admits only numbers; a huge one is Inf
		return v
	}
	var n Norm
	switch {
	case parts[1] != "":
		n = Norm{S: 0, P: value(1)}
	case parts[2] != "":
		n = Norm{S: value(2), P: 2}
	default:
		n = Norm{S: value(3), P: value(4)}
	}
	return n, n.Validate()
}

// Validate reports whether n is a norm at all.
func (n Norm) Validate() error {
	if !(n.P >= 1) {
		return fmt.Errorf("%v is not a norm: p must be at least 1", n)
	}
	if !(n.S >= 0) || math.IsInf(n.S, 0) {
		return fmt.Errorf("%v is not a norm: s must be finite and at least 0", n)
	}
	return nil
}

// Fractional reports whether the order lies strictly between 0 and 1.
func (n Norm) Fractional() bool { return 0 < n.S && n.S < 1 }

// String gives the name that Parse reads.
func (n Norm) String() string {
	p := strconv.FormatFloat(n.P, 'f', -1, 64)
	if math.IsInf(n.P, 1) {
		p = "inf"
	}
	s := strconv.FormatFloat(n.S, 'f', -1, 64)
	switch {
	case n.S == 0:
		return "L" + p
	case n.P == 2 && n.S == math.Trunc(n.S):
		return "H" + s
	}
	return "W" + s + "," + p
}
