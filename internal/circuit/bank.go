package circuit

import "github.com/sobolev/sobolev/internal/interval"

// BankNeurons lists the neurons of one bank.
type BankNeurons struct {
	Mirrors   []LevelNeurons  // one hinge each
	FirstKnot int             // the knots' hinges are numbered in a row
	Nodes     []SquareNeurons // a node without a square has only Kept
}

// Spans returns the range of the argument before and after each mirror.
func (b *Bank) Spans(reach interval.Interval) []interval.Interval {
	spans := []interval.Interval{reach}
	for j, mirror := range b.Mirrors {
		reflected := interval.Point(mirror.At).Scale(2).Shift(-spans[j].Hi)
		spans = append(spans, interval.Interval{Lo: min(spans[j].Lo, reflected.Lo), Hi: mirror.At})
	}
	return spans
}

// bank returns the form of each curve.
func (c *Circuit) bank(b *Bank, t Form, reach interval.Interval) ([]Form, BankNeurons) {
	var neurons BankNeurons
	spans := b.Spans(reach)
	for j, mirror := range b.Mirrors {
		made := LevelNeurons{FirstHinge: c.neuron(t.plus(interval.Point(-mirror.At)), spans[j].Hi-mirror.At), Kept: None}
		t = sumOf(interval.Interval{}).add(one, t).add(interval.Point(-2), neuronForm(made.FirstHinge)).form()
		if mirror.Kept {
			t, made.Kept = c.keep(t, c.Floor(spans[j+1]), spans[j+1].Hi)
		}
		neurons.Mirrors = append(neurons.Mirrors, made)
	}
	neurons.FirstKnot = c.Inputs + len(c.Hidden)
	for i := 0; i < len(b.Knots) && !c.full(); i++ {
		top := spans[len(b.Mirrors)].Shift(-b.Knots[i]).Scale(b.Facing(i)).Hi
		c.neuron(sumOf(interval.Interval{}).add(interval.Point(b.Facing(i)), t.plus(interval.Point(-b.Knots[i]))).form(), top)
	}

	nodes := make([]Form, len(b.Nodes))
	lineForm := func(line *Line) Form {
		total := sumOf(interval.Point(line.Offset)).add(interval.Point(line.Slope), t)
		for i, bend := range line.Bends {
			total.add(interval.Point(bend), neuronForm(neurons.FirstKnot+i))
		}
		for _, use := range line.Uses {
			total.add(interval.Point(use.Weight), nodes[use.Node])
		}
		return total.form()
	}
	neurons.Nodes = make([]SquareNeurons, len(b.Nodes))
	for n := 0; n < len(b.Nodes) && !c.full(); n++ {
		if node := &b.Nodes[n]; node.Square != nil {
			nodes[n], neurons.Nodes[n] = c.square(node.Square, lineForm(&node.Line))
		} else {
			nodes[n], neurons.Nodes[n].Kept = c.keep(lineForm(&node.Line), -1, 1)
		}
	}
	curves := make([]Form, len(b.Curves))
	for k := range b.Curves {
		curves[k] = lineForm(&b.Curves[k].Line)
	}
	return curves, neurons
}
