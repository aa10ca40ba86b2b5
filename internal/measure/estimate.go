package measure

import "math"

// estimate is a number and its uncertainty.
type estimate struct{ value, err float64 }

func (a estimate) plus(b estimate) estimate { return estimate{a.value + b.value, a.err + b.err} }

func (a estimate) times(c float64) estimate { return estimate{a.value * c, a.err * c} }

// through applies an increasing function of nonnegative numbers.
func (a estimate) through(f func(float64) float64) estimate {
	v := f(a.value)
	return estimate{v, max(f(a.value+a.err)-v, v-f(max(a.value-a.err, 0)))}
}

// goal is the uncertainty at which an integral may stop.
type goal func(value float64) float64

// powerGoal is for the p-th power of a norm that is wanted to a relative tolerance, or to the size of its noise.
func powerGoal(p, tolerance, noise float64) goal {
	return func(value float64) float64 {
		root := math.Pow(value, 1/p)
		return value - math.Pow(max(root*(1-tolerance)-noise, 0), p)
	}
}

// lp is the ℓᵖ norm, scaled so that no power overflows.
func lp(p float64, terms []float64) float64 {
	largest := 0.0
	for _, t := range terms {
		largest = max(largest, math.Abs(t))
	}
	if math.IsInf(p, 1) || largest < 0x1p-1000 {
		return largest
	}
	return largest * math.Pow(powerSum(p, 1/largest, terms), 1/p)
}

// powerSum is Σ |factor·term|ᵖ.
func powerSum(p, factor float64, terms []float64) (sum float64) {
	for _, t := range terms {
		switch t = math.Abs(factor * t); p {
		case 1:
			sum += t
		case 2:
			sum += t * t
		default:
			sum += math.Pow(t, p)
		}
	}
	return sum
}

// combine is the ℓᵖ norm of two results. It takes the method of the second.
func combine(p float64, a, b Result) Result {
	moved := func(by float64) float64 {
		return lp(p, []float64{max(a.Estimate+by*a.Uncertainty, 0), max(b.Estimate+by*b.Uncertainty, 0)})
	}
	return Result{moved(0), max(moved(1)-moved(0), moved(0)-moved(-1)), b.Method}
}
