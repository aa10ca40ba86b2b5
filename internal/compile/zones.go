package compile

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// Heuristics for zones.
const (
	// A zone gets this power of the factor by which it is felt less than the worst: if every
	// gadget used all its slack everywhere, each would have to be tighter where it matters.
	zoneBoldness = 0.8
	// Errors near the size of the curve itself multiply each other, so a zone stops at this share of that.
	zoneCeiling = 1.0 / 16
	zoneOverlap = 0x1p-8 // of an argument's enclosure, for the errors that take it outside
)

// findZones loosens each curve's tolerance on the stretches of its argument that occur only where
// the outputs feel it less, as with the 1/u of a quotient where u is small. It sets each site's factors.
func (k *market) findZones() map[int]circuit.Zones {
	shares := k.trade(openingRounds)
	feelings := make([][]gadget.Errors, len(k.sites))
	for n, at := range k.sites {
		// A branch that loses is not felt, but errors as large as a zone allows would let it win.
		everyBranch := *at
		everyBranch.steps = slices.Clone(at.steps)
		for s := range everyBranch.steps {
			everyBranch.steps[s].contested = true
		}
		feelings[n] = make([]gadget.Errors, len(k.growth))
		k.addPrices(&everyBranch, slices.Repeat([]float64{1}, len(k.limits)), feelings[n])
	}
	all := map[int]circuit.Zones{}
	stretches, felt := make([]interval.Interval, len(k.sites)), make([]gadget.Errors, len(k.sites))
	for s, step := range k.program.Steps {
		if step.Kind != program.Curve {
			continue
		}
		for n, at := range k.sites {
			u := at.values[step.Args[0]]
			stretches[n], felt[n] = u.Widen(zoneOverlap*u.Width()), feelings[n][s]
		}
		zones := zonesOf(stretches, felt, gadget.Errors{Value: k.ceilings[s].Value / shares[s].Value, Slope: k.ceilings[s].Slope / shares[s].Slope}.Times(zoneCeiling))
		if len(zones) < 2 {
			continue
		}
		all[s] = zones
		for _, at := range k.sites {
			u := at.values[step.Args[0]]
			first, last := zones.Touching(u.Widen(zoneOverlap / 2 * u.Width()))
			for _, zone := range zones[first : last+1] {
				factors := &at.steps[s].zone
				*factors = gadget.Errors{Value: max(factors.Value, zone.Value), Slope: max(factors.Slope, zone.Slope)}
			}
		}
	}
	return all
}

// zonesOf cuts the axis at the stretches' ends, and lets each part answer to the most sensitive stretch over it.
func zonesOf(stretches []interval.Interval, felt []gadget.Errors, loosest gadget.Errors) (zones circuit.Zones) {
	var edges []float64
	var most gadget.Errors
	for n, stretch := range stretches {
		edges = append(edges, stretch.Lo, stretch.Hi)
		most = gadget.Errors{Value: max(most.Value, felt[n].Value), Slope: max(most.Slope, felt[n].Slope)}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	parts := make([]gadget.Errors, len(edges)-1)
	for n, stretch := range stretches {
		first, _ := slices.BinarySearch(edges, stretch.Lo)
		for part := first; part < len(parts) && edges[part] < stretch.Hi; part++ {
			parts[part] = gadget.Errors{Value: max(parts[part].Value, felt[n].Value), Slope: max(parts[part].Slope, felt[n].Slope)}
		}
	}
	factor := func(here, most, loosest float64) float64 {
		if bits := math.Floor(min(zoneBoldness*math.Log2(most/here)-0.5, math.Log2(loosest), 60)); bits > 0 {
			return math.Exp2(bits)
		}
		return 1
	}
	for part, here := range parts {
		zone := circuit.Zone{From: edges[part], Value: factor(here.Value, most.Value, loosest.Value), Slope: factor(here.Slope, most.Slope, loosest.Slope)}
		if last := len(zones) - 1; last < 0 || zones[last].Value != zone.Value || zones[last].Slope != zone.Slope {
			zones = append(zones, zone)
		}
	}
	return zones
}
