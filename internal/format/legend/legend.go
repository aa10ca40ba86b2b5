// Package legend describes a model in lines that are safe in the comments of a text format.
package legend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sobolev/sobolev/internal/model"
)

// A quoted piece has plainRunes runes, or only escapedRunes if escapes would double its length.
const plainRunes, escapedRunes = 72, 14

// Lines says what m approximates, where and how well. The i-th input and output
// go by the names that the file gives them, inputs[i] and outputs[i].
//
// A user's text is always quoted and cut into pieces. So no line holds a control
// character, ends in a backslash or a trigraph, or is longer than 250 bytes.
func Lines(m *model.Model, inputs, outputs []string) []string {
	lines := []string{fmt.Sprintf("A ReLU network of %d weights, written by sobolev.", m.Network.Weights())}
	if source := m.Formula(); source != nil {
		for _, text := range slices.Concat(source.Formulas, strings.Split(source.File, "\n")) {
			lines = append(lines, quoted("Formula:", text)...)
		}
	}
	for i, name := range inputs {
		lines = append(lines, labelled("Input", name, m.Inputs[i])...)
		if m.Box != nil {
			lines = append(lines, fmt.Sprintf("  from %v to %v", m.Box[i][0], m.Box[i][1]))
		}
	}
	for o, name := range outputs {
		lines = append(lines, labelled("Output", name, m.Outputs[o])...)
		if len(m.Bounds) > 0 {
			lines = append(lines, errorLine(m, m.Bounds[o]))
		}
	}
	if side, ok := map[string]string{"over": "below", "under": "above"}[m.Options.Side]; ok {
		lines = append(lines, fmt.Sprintf("No output is %s its target (%s).", side, m.Status))
	}
	if _, _, gradient := m.Worst(); gradient != nil && m.KinkMargin > 0 {
		kinks := "kinks"
		if m.Method == "linear" {
			kinks = "grid lines, the box's faces and the cells' diagonals"
		}
		lines = append(lines, fmt.Sprintf("Derivative bounds exclude a margin of %v around %s.", m.Options.RoundUp(m.KinkMargin), kinks))
	}
	for _, note := range m.Notes {
		lines = append(lines, quoted("Note:", note)...)
	}
	return lines
}

func labelled(kind, name, original string) []string {
	if name == original {
		return []string{kind + " " + name}
	}
	return quoted(kind+" "+name+" is", original)
}

func errorLine(m *model.Model, bound model.Bound) string {
	line := fmt.Sprintf("  %s error in %s: value %v", m.Status, m.Precision, m.Options.RoundUp(bound.Value))
	if len(bound.Gradient) > 0 {
		line += fmt.Sprintf(", derivatives %v", m.Options.RoundUp(slices.Max(bound.Gradient)))
	}
	return line
}

func quoted(label, text string) (lines []string) {
	indent := strings.Repeat(" ", len(label))
	for runes := []rune(text); len(runes) > 0; label = indent {
		n := min(len(runes), plainRunes)
		if len(strconv.Quote(string(runes[:n]))) > 2*plainRunes {
			n = min(n, escapedRunes)
		}
		lines, runes = append(lines, label+" "+strconv.Quote(string(runes[:n]))), runes[n:]
	}
	return lines
}
