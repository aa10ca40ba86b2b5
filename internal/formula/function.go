package formula

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// Function is an elementary function of one argument, smooth inside its domain.
// Beyond the edge of a closed domain it keeps its edge value.
type Function struct {
	Name string

	aliases    []string
	domain     *domain // nil for the whole line
	value      func(float64) float64
	derivative func(x, value float64) float64
	enclose    func(interval.Interval) interval.Interval
	expand     series.Expansion
}

// functions is the one place where each elementary function is defined.
var functions = []*Function{
	{"sin", nil, nil, math.Sin, func(x, _ float64) float64 { return math.Cos(x) }, interval.Sin, series.Sin},
	{"cos", nil, nil, math.Cos, func(x, _ float64) float64 { return -math.Sin(x) }, interval.Cos, series.Cos},
	{"tan", nil, offPoles, math.Tan, func(_, y float64) float64 { return 1 + y*y }, interval.Tan, series.Tan},
	{"asin", []string{"arcsin"}, withinOne, clamped(math.Asin, -1, 1), func(x, _ float64) float64 { return asinSlope(x) }, interval.Asin, series.Asin},
	{"acos", []string{"arccos"}, withinOne, clamped(acos, -1, 1), func(x, _ float64) float64 { return -asinSlope(x) }, interval.Acos, series.Acos},
	{"atan", []string{"arctan"}, nil, math.Atan, func(x, _ float64) float64 { return 1 / (1 + x*x) }, interval.Atan, series.Atan},
	{"sinh", nil, nil, math.Sinh, func(_, y float64) float64 { return math.Hypot(1, y) }, interval.Sinh, series.Sinh},
	{"cosh", nil, nil, math.Cosh, func(x, _ float64) float64 { return math.Sinh(x) }, interval.Cosh, series.Cosh},
	{"tanh", nil, nil, math.Tanh, tanhSlope, interval.Tanh, series.Tanh},
	{"exp", nil, nil, math.Exp, func(_, y float64) float64 { return y }, interval.Exp, series.Exp},
	{"expm1", nil, nil, math.Expm1, func(x, _ float64) float64 { return math.Exp(x) }, interval.Expm1, series.Expm1},
	{"log", []string{"ln"}, positiveArgument, clamped(math.Log, 0, math.Inf(1)), func(x, _ float64) float64 { return 1 / x }, interval.Log, series.Log},
	{"log1p", nil, aboveMinusOne, clamped(math.Log1p, -1, math.Inf(1)), func(x, _ float64) float64 { return 1 / (1 + x) }, interval.Log1p, series.Log1p},
	{"sqrt", []string{"√"}, nonNegativeArgument, clamped(math.Sqrt, 0, math.Inf(1)), func(x, y float64) float64 { return powerSlope(x, y, 0.5) }, interval.Sqrt, series.Sqrt},
	{"cbrt", nil, nil, math.Cbrt, func(_, y float64) float64 { return 1 / (3 * y * y) }, interval.Cbrt, series.Cbrt},
	{"erf", nil, nil, math.Erf, func(x, _ float64) float64 { return 2 / math.SqrtPi * math.Exp(-x*x) }, interval.Erf, series.Erf},
	{"sigmoid", []string{"expit"}, nil, sigmoid, func(x, y float64) float64 { return y * sigmoid(-x) }, interval.Sigmoid, series.Sigmoid},
	{"softplus", nil, nil, softplus, func(x, _ float64) float64 { return sigmoid(x) }, interval.Softplus, series.Softplus},
	{"sinc", nil, nil, sinc, sincSlope, interval.Sinc, series.Sinc},
}

func clamped(f func(float64) float64, lo, hi float64) func(float64) float64 {
	return func(x float64) float64 { return f(min(max(x, lo), hi)) }
}

// acos keeps its digits near 1, where math.Acos does not.
func acos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

func asinSlope(x float64) float64 {
	if math.Abs(x) > 1 {
		return 0
	}
	return 1 / math.Sqrt((1-x)*(1+x))
}

// powerSlope is the derivative of max(x, 0)ᵖ, whose value is y.
func powerSlope(x, y, p float64) float64 {
	switch {
	case x < 0:
		return 0
	case y > 0x1p-900 && y < math.MaxFloat64:
		return p * (y / x)
	}
	return p * math.Pow(x, p-1)
}

func tanhSlope(x, y float64) float64 {
	if math.Abs(y) > 0.99 { // where 1 − y² has lost its digits
		return powInt(math.Cosh(x), -2)
	}
	return 1 - y*y
}

func sigmoid(x float64) float64 {
	small := math.Exp(-math.Abs(x))
	if x < 0 {
		return small / (1 + small)
	}
	return 1 / (1 + small)
}

func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(x) / x
}

func sincSlope(x, y float64) float64 {
	if math.Abs(x) > 1 {
		return (math.Cos(x) - y) / x
	}
	sum, term := 0.0, -x/3 // the Taylor series, as the difference above cancels
	for k := 2.0; k <= 20; k += 2 {
		sum += term
		term *= -x * x / (k * (k + 3))
	}
	return sum
}

func powInt(x float64, n int) float64 {
	switch n {
	case 0:
		return 1
	case 1:
		return x
	case 2:
		return x * x
	case 3:
		return x * x * x
	case 4:
		return (x * x) * (x * x)
	case -1:
		return 1 / x
	case -2:
		return 1 / x / x
	}
	return math.Pow(x, float64(n))
}
