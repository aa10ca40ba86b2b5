package circuit

import (
	"errors"
	"sort"

	"github.com/sobolev/sobolev/internal/interval"
)

// Zones let a curve's errors be larger where the outputs feel them less.
// They divide the argument's axis; none at all is one zone with factors of 1.
type Zones []Zone

// Zone reaches from From, or for the first from −∞, to the next zone. Its factors multiply the curve's claimed errors.
type Zone struct {
	From  float64 `json:"from"`
	Value float64 `json:"value"`
	Slope float64 `json:"slope"`
}

// Count is the number of zones, at least 1.
func (z Zones) Count() int { return max(len(z), 1) }

// Touching returns the first and the last zone that meet u. Neighbours share their edge.
func (z Zones) Touching(u interval.Interval) (first, last int) {
	first = sort.Search(z.Count()-1, func(k int) bool { return z[k+1].From >= u.Lo })
	last = sort.Search(z.Count()-1, func(k int) bool { return z[k+1].From > u.Hi })
	return first, last
}

// Strictest returns the least factors of the zones that meet u.
func (z Zones) Strictest(u interval.Interval) (value, slope float64) {
	if len(z) == 0 {
		return 1, 1
	}
	first, last := z.Touching(u)
	value, slope = z[first].Value, z[first].Slope
	for _, zone := range z[first+1 : last+1] {
		value, slope = min(value, zone.Value), min(slope, zone.Slope)
	}
	return value, slope
}

func (z Zones) validate() error {
	for k := 1; k < len(z); k++ {
		if !(z[k-1].From < z[k].From) {
			return errors.New("a curve's zones are out of order")
		}
	}
	return nil
}
