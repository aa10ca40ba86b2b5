package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sobolev/sobolev"
)

func reportFields(r sobolev.Report) []field {
	return []field{
		target(r.Problem),
		{"box", box(r)},
		{"tolerance", tolerance(r)},
		{"status", status(r)},
		{"error", errorBounds(r)},
		{"outputs", outputBounds(r)},
		{"kinks", kinks(r)},
		{"shape", shapeOptions(r)},
		{"notes", strings.Join(r.Notes, "\n")},
		{"size", fmt.Sprintf("%s, %s (%d switching), %s", count(r.Weights, "weight"), count(r.Hidden, "hidden neuron"), r.Relus, count(r.Layers, "layer"))},
	}
}

func status(r sobolev.Report) string {
	text := fmt.Sprintf("%s, in %s", r.Status, r.Precision)
	if r.Status == "claimed" {
		text += "; the bounds are the file's own word, which sobolev certify can check"
	}
	return text
}

// relation says how an error stands to its figure.
func relation(r sobolev.Report) string {
	if r.Status == "estimated" {
		return "≈"
	}
	return "≤"
}

func shapeOptions(r sobolev.Report) string {
	var parts []string
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	add(r.Minimize != "" && r.Minimize != "weights", "fewest "+r.Minimize)
	add(r.MaxLayers > 0, "at most "+count(r.MaxLayers, "layer"))
	add(r.Side == "over", "never below the target")
	add(r.Side == "under", "never above the target")
	add(r.ExactAt != nil, "exact at ("+joinNumbers(r.ExactAt)+")")
	add(r.Clamp, fmt.Sprintf("clamps its inputs within %v of the box", r.ClampMargin))
	return strings.Join(parts, "; ")
}

func target(p *sobolev.Problem) field {
	switch {
	case p == nil:
		return field{}
	case p.File == "":
		return field{"formula", strings.Join(p.Formulas, "\n")}
	}
	lines := strings.FieldsFunc(p.FileName+"\n"+p.File, func(c rune) bool { return c == '\n' || c == '\r' })
	return field{"file", strings.Join(lines, "\n  ")}
}

func box(r sobolev.Report) string {
	var sides []string
	for _, input := range r.Inputs {
		if input.Range == nil {
			sides = append(sides, "any "+input.Name)
		} else {
			lo, hi := input.Range[0], input.Range[1]
			sides = append(sides, fmt.Sprintf("%s in [%s, %s]", input.Name, asTyped(lo, hi, r.Precision), asTyped(hi, lo, r.Precision)))
		}
	}
	return strings.Join(shorten(sides, mostItems), ", ")
}

// asTyped undoes the outward rounding of a range's end, where a shorter number lies just inside it.
func asTyped(end, other float64, precision string) string {
	bits, near := 64, []float64{math.Nextafter(end, other)}
	if precision == "float32" {
		bits, near = 32, []float64{end, float64(math.Nextafter32(float32(end), float32(other)))}
	}
	best := strconv.FormatFloat(end, 'g', -1, 64)
	for _, v := range near {
		text := strconv.FormatFloat(v, 'g', -1, bits)
		if read, _ := strconv.ParseFloat(text, 64); len(text) < len(best) && read != other && min(end, other) <= read && read <= max(end, other) {
			best = text
		}
	}
	return best
}

func tolerance(r sobolev.Report) string {
	if len(r.Eps) == 0 {
		return ""
	}
	text := joinNumbers(r.Eps) + " in " + r.Norm
	if len(r.GradEps) > 0 {
		text += "; for derivatives " + joinNumbers(r.GradEps)
	}
	if r.Relative {
		text += "; relative"
	}
	return text
}

func errorBounds(r sobolev.Report) string {
	if r.Bound == nil {
		return ""
	}
	lines := []string{fmt.Sprintf("values %s %v", relation(r), *r.ValueBound), "no bound on derivatives"}
	if r.GradientBound != nil {
		lines[1] = fmt.Sprintf("derivatives %s %v", relation(r), *r.GradientBound)
	}
	if r.Norm != "W1,inf" && r.Norm != "Linf" { // these are the larger or the first of the two above
		lines = append(lines, fmt.Sprintf("%s norm %s %v", r.Norm, relation(r), *r.Bound))
	}
	return strings.Join(lines, ", ")
}

// outputBounds breaks the bounds down, where there is more than one output.
func outputBounds(r sobolev.Report) string {
	if len(r.Outputs) == 1 {
		return ""
	}
	var lines []string
	for _, output := range r.Outputs {
		if output.ValueBound == nil {
			lines = append(lines, output.Name)
			continue
		}
		parts := []string{fmt.Sprintf("%s: value %s %v", output.Name, relation(r), *output.ValueBound)}
		for i, bound := range output.GradientBounds {
			parts = append(parts, fmt.Sprintf("d/d%s %s %v", r.Inputs[i].Name, relation(r), bound))
		}
		lines = append(lines, strings.Join(shorten(parts, mostItems), ", "))
	}
	return strings.Join(lines, "\n")
}

func kinks(r sobolev.Report) string {
	if r.KinkMargin == 0 || r.GradientBound == nil {
		return ""
	}
	if r.Method == "linear" {
		return fmt.Sprintf("in an export, the gradient may be wrong within %v of a grid line or a cell's diagonal", r.KinkMargin)
	}
	return fmt.Sprintf("within %v of a kink of the formula, the gradient may be that of either side", r.KinkMargin)
}
