// Package csource writes a network as one freestanding C99 file: constant
// tables, and the loops that walk them for values and for gradients.
package csource

import (
	"bufio"
	_ "embed" // for the template
	"fmt"
	"io"
	"regexp"
	"text/template"

	"github.com/sobolev/sobolev/internal/format/legend"
	"github.com/sobolev/sobolev/internal/model"
)

// maxStack is the most working memory that goes on the stack. More is static.
const maxStack = 64 << 10

//go:embed source.c.tmpl
var templateText string

var templates = template.Must(template.New("").Parse(templateText))

// file is what the template fills in.
type file struct {
	Name, Type                           string
	Legend                               []string
	Inputs, Outputs, Steps, Terms, Slots int
	SwitchBytes                          int // one bit for each step
	Boxed, Clamps, Static                bool
}

// Write writes the functions NAME_eval and NAME_gradient, where NAME is name made
// into an identifier. It returns a line with their names and the memory that they take.
func Write(w io.Writer, m *model.Model, name string) (summary string, err error) {
	number := cDouble
	if m.Precision == model.Float32 {
		number = cFloat
	}
	s := plan(m.Network)
	tables, err := tablesOf(m, s, number)
	if err != nil {
		return "", err
	}
	f := file{
		Name: identifier(name), Type: number.name, Boxed: m.Box != nil, Clamps: m.Options.Clamp,
		Inputs: len(m.Inputs), Outputs: len(m.Outputs), Steps: len(s.steps), Terms: len(s.weight), Slots: s.slots,
		SwitchBytes: (len(s.steps) + 7) / 8,
	}
	ram := s.slots * number.size
	f.Static = ram+f.SwitchBytes > maxStack
	summary = f.summary(tables, ram)
	f.Legend = append(legend.Lines(m, elements("x", f.Inputs), elements("y", f.Outputs)), "Size: "+summary)

	out := bufio.NewWriter(w)
	if err := templates.ExecuteTemplate(out, "head", f); err != nil {
		return "", err
	}
	for _, t := range tables {
		t.write(out, f.Name)
	}
	if err := templates.ExecuteTemplate(out, "functions", f); err != nil {
		return "", err
	}
	return summary, out.Flush()
}

func (f file) summary(tables []table, ram int) string {
	flash, place := 0, "stack"
	for _, t := range tables {
		flash += t.length * t.element.size
	}
	if f.Static {
		place = "static, so not reentrant"
	}
	return fmt.Sprintf("flash %d bytes of tables; RAM %d bytes for %s_eval, %d for %[3]s_gradient (%[5]s)",
		flash, ram, f.Name, ram+f.SwitchBytes, place)
}

var notInIdentifier, startsIdentifier = regexp.MustCompile(`[^A-Za-z0-9_]`), regexp.MustCompile(`^[A-Za-z]`)

// identifier avoids a leading underscore, as C reserves those names.
func identifier(name string) string {
	if name = notInIdentifier.ReplaceAllString(name, "_"); startsIdentifier.MatchString(name) {
		return name
	}
	return "net" + name
}

func elements(array string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s[%d]", array, i)
	}
	return names
}
