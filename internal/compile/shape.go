package compile

import (
	"context"
	"fmt"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/parallel"
	"github.com/sobolev/sobolev/internal/program"
)

// shaped is a design that can be taken up again.
type shaped struct {
	style   gadget.Style
	cert    *circuit.Certificate
	circuit *circuit.Circuit
	layout  *circuit.Layout
}

func expanded(p *program.Program, style gadget.Style, cert *circuit.Certificate) (shaped, error) {
	c, err := circuit.Expand(p, cert)
	if err != nil {
		return shaped{style: style}, err
	}
	return shaped{style, cert, c, c.Lay(style.Steady)}, nil
}

func (d *shaped) layers() int { return d.layout.Size.Layers }

func (d *shaped) cost() int { return d.style.Cost(d.layout.Size.Weights, d.layout.Size.Relus) }

// shape designs the network, for each of several programs of one formula. Within a limit on layers, those that cannot win are refused.
func shape(ctx context.Context, heat []*entrant) error {
	if err := parallel.Each(ctx, len(heat), func(k int) error {
		heat[k].refusal = heat[k].designDeepest(ctx)
		return nil
	}); err != nil {
		return err
	}
	if heat = ranked(heat, false); len(heat) > 0 && heat[0].options.limitsLayers() {
		return flatten(ctx, heat)
	}
	return nil
}

func (p *planner) designDeepest(ctx context.Context) error {
	if free := *p.options.style(); p.style != free {
		p.restyle(free)
	}
	if least, limit := leastLayers(p.program, p.style.Clamp), p.options.MaxLayers; limit > 0 && limit < least {
		return impossible(fmt.Errorf("--max-layers %d is too few: the formula's nested operations need at least %d layers, the output layer included", limit, least))
	}
	return p.design(ctx, p.drafts())
}

// leastLayers gives one hidden layer to each nonlinear step on the longest path.
func leastLayers(p *program.Program, clamp bool) (layers int) {
	depths := make([]int, len(p.Steps))
	for s, step := range p.Steps {
		for _, arg := range step.Args {
			depths[s] = max(depths[s], depths[arg])
		}
		switch {
		case step.Kind == program.Input && clamp:
			depths[s] = 2
		case step.Kind != program.Input && step.Kind != program.Sum:
			depths[s]++
		}
		layers = max(layers, depths[s]+1)
	}
	return layers
}
