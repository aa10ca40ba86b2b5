package kernel

import "slices"

const (
	// boxStep divides the length of what a kernel compares at once.
	boxStep = 8
	// boxValues is about that length.
	boxValues = 256
)

// Box checks points against a range for each coordinate.
type Box struct {
	lo, hi []float64 // repeated for several points, so that vectors need not line up with points
}

// NewBox returns the closed box with the given corners.
func NewBox(lo, hi []float64) Box {
	points := boxStep * max(1, boxValues/boxStep/len(lo))
	return Box{slices.Repeat(lo, points), slices.Repeat(hi, points)}
}

// FirstOutside returns the index of the first value of the points x that is
// outside its range or NaN, or len(x) if there is none.
func (b Box) FirstOutside(x []float64) int {
	for from := 0; from < len(x); from += len(b.lo) {
		part := x[from:min(from+len(b.lo), len(x))]
		i := len(part) &^ (boxStep - 1)
		if i > 0 && available[0].anyOutside(part[:i], b.lo, b.hi) {
			i = 0
		}
		if i += firstOutside(part[i:], b.lo[i:], b.hi[i:]); i < len(part) {
			return from + i
		}
	}
	return len(x)
}

func firstOutside(x, lo, hi []float64) int {
	for i, v := range x {
		if !(lo[i] <= v && v <= hi[i]) {
			return i
		}
	}
	return len(x)
}

func anyOutsidePortable(x, lo, hi []float64) bool { return firstOutside(x, lo, hi) < len(x) }
