package chart

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// linearTicks marks multiples of 1, 2 or 5 times a power of ten. Errors are tiny, and gonum's labels spell out their zeros.
type linearTicks struct{}

func (linearTicks) Ticks(lo, hi float64) (ticks []plot.Tick) {
	const most = 7
	power := math.Floor(math.Log10((hi - lo) / most))
	step := math.Pow(10, power)
	for _, factor := range []float64{2, 2.5, 2} {
		if (hi-lo)/step > most {
			step *= factor
		}
	}
	digits := min(int(math.Log10(max(-lo, hi))-power)+2, 16)
	first := math.Ceil(lo/step - 1e-9)
	for k := range most + 1 {
		if v := (first + float64(k)) * step; v <= hi+1e-9*step {
			ticks = append(ticks, plot.Tick{Value: min(max(v, lo), hi), Label: label(v, digits, max(-lo, hi))})
		}
	}
	return ticks
}

// label prints v to some digits, in the notation that suits the largest number on its axis.
func label(v float64, digits int, largest float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	switch {
	case v == 0:
		return "0"
	case largest >= 0.01 && largest < 1e6:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e").Replace(strconv.FormatFloat(v, 'e', -1, 64))
}

// decadeTicks marks the powers of ten, and labels as many as fit.
type decadeTicks struct{}

func (decadeTicks) Ticks(lo, hi float64) (ticks []plot.Tick) {
	first, last := int(math.Ceil(math.Log10(lo)-1e-9)), int(math.Floor(math.Log10(hi)+1e-9))
	every := (last-first)/8 + 1
	for power := first; power <= last; power++ {
		tick := plot.Tick{Value: min(max(math.Pow10(power), lo), hi)}
		if power%every == 0 {
			tick.Label = "1e" + strconv.Itoa(power)
		}
		ticks = append(ticks, tick)
	}
	return ticks
}
