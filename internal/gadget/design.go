package gadget

import "github.com/sobolev/sobolev/internal/circuit"

// design writes the draft as a bank and counts its cost, or returns nil if the style has no such squares.
func (d *draft) design(bits []int) *Design {
	style := d.style()
	design := &Design{Growth: d.piecesGrowth}
	bank := &design.Bank
	bank.Mirrors, bank.Knots, bank.Pivot = d.curves[0].mirrors, d.ends[1:len(d.ends)-1], d.pivot()
	weights, relus := 2*len(bank.Knots)+4*len(bank.Mirrors), len(bank.Knots)+len(bank.Mirrors)
	for n, node := range d.nodes {
		made := circuit.Node{Line: d.circuitLine(node.line)}
		terms := Terms(bank, &made.Line)
		if node.squared {
			fold, found := style.Fold(bits[n], terms)
			if !found {
				return nil
			}
			made.Square, weights, relus = &fold.Square, weights+fold.Weights, relus+fold.Relus
			design.Growth += style.Growth(bits[n], d.curves[0].Tolerance.valuesOnly())
		} else {
			weights += terms + 1
		}
		bank.Nodes = append(bank.Nodes, made)
	}
	for k, c := range d.curves {
		bank.Curves = append(bank.Curves, circuit.Curve{Step: c.Step, Zones: c.Zones, Line: d.circuitLine(d.results[k])})
		weights += Terms(bank, &bank.Curves[k].Line)
	}
	design.Cost = style.Cost(weights, relus)
	return design
}

// pivot is the piece that holds the middle of the span.
func (d *draft) pivot() (piece int) {
	middle := d.curves[0].span.Mid()
	for piece < len(d.ends)-2 && d.ends[piece+1] < middle {
		piece++
	}
	return piece
}

func (d *draft) circuitLine(l line) circuit.Line {
	pivot := d.pivot()
	out := circuit.Line{Slope: d.slopeOn(l.atEnds, pivot), Uses: l.uses}
	out.Offset = l.atEnds[pivot] - out.Slope*d.ends[pivot]
	bends := make([]float64, len(d.ends)-2)
	for i := range bends {
		if bends[i] = d.slopeOn(l.atEnds, i+1) - d.slopeOn(l.atEnds, i); bends[i] != 0 {
			out.Bends = bends
		}
	}
	return out
}

// Terms counts, roughly, the neurons that a line of the bank reads.
func Terms(bank *circuit.Bank, l *circuit.Line) (terms int) {
	if l.Slope != 0 {
		terms++
	}
	for _, bend := range l.Bends {
		if bend != 0 {
			terms++
		}
	}
	for _, use := range l.Uses {
		if square := bank.Nodes[use.Node].Square; square != nil {
			terms += ResultTerms(square)
		} else {
			terms++
		}
	}
	return terms
}

// ResultTerms counts, roughly, the neurons in the result of a square.
func ResultTerms(square *circuit.Square) int { return measure(*square, 1).Terms }

// nesting is the most squares in series.
func (d *draft) nesting() (deepest int) {
	depths := make([]int, len(d.nodes))
	for n, node := range d.nodes {
		for _, use := range node.line.uses {
			depths[n] = max(depths[n], depths[use.Node])
		}
		if node.squared {
			depths[n]++
		}
		deepest = max(deepest, depths[n])
	}
	return deepest
}
