package verify

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
)

// Heuristics, which change the speed and never a bound.
const (
	// maxAspect limits how much longer than the side that is cut another may be, relative to the whole box.
	maxAspect = 64
	// A unit is decided when its jump in slope is at least 1/fewKinks of all the
	// slack, or 1/someKinks if that is likely to settle one of its two sides.
	fewKinks, someKinks = 6, 24
	// Deciding a unit cuts little off a box unless the inputs make this share of its radius.
	straight = 0.7
)

// bestAxis picks the axis with the highest score, unless the box grows too thin.
func (w *worker) bestAxis(box []interval.Interval) int32 {
	best, longest := -1, -1
	length := func(i int) float64 { return (box[i].Hi/2 - box[i].Lo/2) / w.radii[i] }
	for i, side := range box {
		if mid := side.Mid(); mid <= side.Lo || mid >= side.Hi || length(i) < 0x1p-80 {
			continue
		}
		if best < 0 || w.scores[i] > w.scores[best] {
			best = i
		}
		if longest < 0 || length(i) > length(longest) {
			longest = i
		}
	}
	switch {
	case best < 0:
		return cannotSplit
	case w.scores[best] == 0 || length(longest) > maxAspect*length(best):
		return int32(longest)
	}
	return int32(best)
}

// splitSlope chooses between halving the box and deciding a unit. A bound on a
// slope does not shrink with a box that a kink crosses, so units are decided
// once they are few, or once halving no longer makes them fewer.
func (w *worker) splitSlope(n *node, slack float64) int32 {
	first, largest, largestJump, count := -1, -1, 0.0, int32(0)
	for k := range w.kinks {
		kink := &w.kinks[k]
		s, u := w.firstKink()+k, kink.unit
		row := w.coef[s*len(w.units):]
		jump := math.Abs(row[w.firstOutput+int(n.output)]) * (w.slope[s].Hi - w.slope[s].Lo)
		if jump <= 0x1p100*tiny && !feedsAny(row, n.choices) {
			continue
		}
		if count++; first < 0 {
			first = u
		}
		if jump > largestJump && w.reach(u) >= straight*kink.radius {
			largest, largestJump = u, jump
		}
		slack += jump
		w.blame(w.scores, u, jump)
	}
	if count < n.kinks && n.stalls < w.patience() || count == 0 {
		n.stalls = 0
	}
	n.kinks = count
	axis := w.bestAxis(n.box)
	switch {
	case largest >= 0 && (largestJump*fewKinks >= slack || largestJump >= n.bound-w.enough() && largestJump*someKinks >= slack):
		return ^int32(largest)
	case first >= 0 && (n.stalls >= w.patience() || axis == cannotSplit):
		return ^int32(first)
	}
	return axis
}

func (w *worker) patience() int32 { return int32(2*w.inputs + 2) }

// feedsAny reports whether a symbol, given its row of coefficients, occurs in a chosen unit.
func feedsAny(row []float64, choices *choice) bool {
	for c := choices; c != nil; c = c.earlier {
		if row[c.unit] != 0 {
			return true
		}
	}
	return false
}
