package compile

import (
	"cmp"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/program"
)

// limit caps one error of the model, at every site.
type limit struct {
	step  int
	entry int // in the flat array of gradients, or valueEntry
	most  float64
}

const valueEntry = -1

func outputLimits(p *program.Program, tolerances []tolerance) (limits []limit) {
	for o, s := range p.Outputs {
		limits = append(limits, limit{s, valueEntry, tolerances[o].value})
		for j, most := range tolerances[o].gradient {
			if !math.IsInf(most, 1) {
				limits = append(limits, limit{s, p.Steps[s].Gradient + j, most})
			}
		}
	}
	return limits
}

func (m *model) entry(l limit) *float64 {
	if l.entry == valueEntry {
		return &m.values[l.step]
	}
	return &m.slopes[l.entry]
}

// load is the largest share of a limit that is used at the site.
func (m *model) load(at *site, own []gadget.Errors, limits []limit) (load float64) {
	m.forward(at, own)
	for _, l := range limits {
		load = max(load, *m.entry(l)/l.most)
	}
	if math.IsNaN(load) {
		return math.Inf(1)
	}
	return load
}

// market shares tolerances among gadgets. A gadget's size falls as growth·log(error), so
// the least total has error = growth/price, where the price sums what the gadget does to
// each limit at each site, times that limit's rate. Rates rise until no limit is passed.
type market struct {
	*model
	sites    []*site
	limits   []limit
	rates    [][]float64     // by site and limit
	growth   []gadget.Errors // by step; zero where there is no gadget
	floors   []gadget.Errors // rounding alone gives such errors
	ceilings []gadget.Errors // an error as large as the function itself is of no further use
}

func (k *market) open() {
	total := 0.0
	for _, g := range k.growth {
		total += g.Value + g.Slope
	}
	k.rates = make([][]float64, len(k.sites))
	for n := range k.rates {
		k.rates[n] = slices.Repeat([]float64{total / float64(len(k.sites)*len(k.limits))}, len(k.limits))
	}
}

// leastRate keeps a limit that is slack now able to recover.
const leastRate = 1e-7

// Among many sites few come near a limit, so only those nearest are followed in every round.
const (
	followedSites = 32
	roundsApart   = 6 // of the visits to the others
)

// trade returns errors for all gadgets that just meet the limits.
func (k *market) trade(rounds int) []gadget.Errors {
	own, prices, background := make([]gadget.Errors, len(k.growth)), make([]gadget.Errors, len(k.growth)), make([]gadget.Errors, len(k.growth))
	order, loads := make([]int, len(k.sites)), make([]float64, len(k.sites))
	for n := range order {
		order[n] = n
	}
	followed, rest := order, order[:0]
	for round := range rounds {
		copy(prices, background)
		k.addPricesOf(followed, prices)
		k.spend(prices, own)
		k.adjust(followed, own, loads, 1)
		if last := round == rounds-1; len(order) > 2*followedSites && (last || round%roundsApart == 1) {
			k.adjust(rest, own, loads, roundsApart/2)
			if !last {
				slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(loads[b], loads[a]) })
				followed, rest = order[:followedSites], order[followedSites:]
				clear(background)
				k.addPricesOf(rest, background)
			}
		}
	}
	for s := range own {
		own[s] = k.scaled(s, own[s], 1/max(slices.Max(loads), 1))
	}
	return own
}

func (k *market) spend(prices, own []gadget.Errors) {
	for s, price := range prices {
		if k.growth[s].Value > 0 {
			own[s] = gadget.Errors{Value: max(min(k.growth[s].Value/price.Value, k.ceilings[s].Value), k.floors[s].Value)}
		}
		if k.growth[s].Slope > 0 {
			own[s].Slope = max(min(k.growth[s].Slope/price.Slope, k.ceilings[s].Slope), k.floors[s].Slope)
		}
	}
}

// adjust moves the rates of some sites by their loads, as so many rounds would.
func (k *market) adjust(sites []int, own []gadget.Errors, loads []float64, rounds int) {
	for _, n := range sites {
		loads[n] = k.load(k.sites[n], own, k.limits)
		for j, l := range k.limits {
			load := min(*k.entry(l)/l.most, 1e6)
			for round := 0; round < rounds && (round == 0 || load < 1); round++ {
				k.rates[n][j] = max(k.rates[n][j]*load, leastRate)
			}
		}
	}
}

func (k *market) addPricesOf(sites []int, prices []gadget.Errors) {
	for _, n := range sites {
		k.addPrices(k.sites[n], k.rates[n], prices)
	}
}

func (k *market) scaled(s int, e gadget.Errors, factor float64) gadget.Errors {
	return gadget.Errors{Value: max(e.Value*factor, k.floors[s].Value), Slope: max(e.Slope*factor, k.floors[s].Slope)}
}

func (k *market) prices() []gadget.Errors {
	prices := make([]gadget.Errors, len(k.growth))
	for n, at := range k.sites {
		k.addPrices(at, k.rates[n], prices)
	}
	return prices
}

func (k *market) addPrices(at *site, rates []float64, prices []gadget.Errors) {
	clear(k.values)
	clear(k.slopes)
	for j, l := range k.limits {
		*k.entry(l) += rates[j] / l.most
	}
	k.backward(at, prices)
}

// worstLoad is the largest load over all sites.
func (k *market) worstLoad(own []gadget.Errors) (load float64) {
	for _, at := range k.sites {
		load = max(load, k.load(at, own, k.limits))
	}
	return load
}

// fits is worstLoad(own) ≤ 1, but quick to say no: the last site to fail is tried first.
func (k *market) fits(own []gadget.Errors) bool {
	for n, at := range k.sites {
		if k.load(at, own, k.limits) > 1 {
			k.sites[0], k.sites[n] = k.sites[n], k.sites[0]
			k.rates[0], k.rates[n] = k.rates[n], k.rates[0]
			return false
		}
	}
	return true
}

// firstGrowth guesses each gadget's growth before any is designed.
func firstGrowth(p *program.Program, style *gadget.Style, gradients bool) []gadget.Errors {
	const usualBits = 10
	perSquare := max(style.Growth(usualBits, !gradients), 1)
	growth := make([]gadget.Errors, len(p.Steps))
	for s, step := range p.Steps {
		growth[s].Value = float64(roughSquaresOf(step.Kind)) * perSquare
		if gradients {
			growth[s] = gadget.Errors{Value: firstValueShare, Slope: 1 - firstValueShare}.Times(growth[s].Value)
		}
	}
	return growth
}

// firstValueShare is small because a gadget's value error is about the square of its slope error.
const firstValueShare = 0.03
