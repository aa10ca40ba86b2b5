package formula

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Error is a fault in a formula, with its place if it has one.
type Error struct {
	Err          error
	Source       string // a file's name, "formula 2" or "--var"; may be empty
	Line, Column int    // from 1, in characters; 0 if there is no place
	excerpt      string // the line, and a caret under the column
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Err.Error()
	}
	return e.Err.Error() + "\n" + e.excerpt
}

// Unwrap returns the fault without its place.
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an *Error that points at the operator that first made a node.
func (g *Graph) Errorf(id ID, format string, args ...any) error {
	return g.nodes[id].place.errorf(format, args...)
}

// text is one piece of what the user typed.
type text struct {
	name, content string
	isFile        bool
}

// place is a byte of a text. The zero value is no place.
type place struct {
	text   *text
	offset int
}

func (p place) errorf(format string, args ...any) error {
	e := &Error{Err: fmt.Errorf(format, args...)}
	if p.text == nil {
		return e
	}
	before, after := p.text.content[:p.offset], p.text.content[p.offset:]
	e.Source = p.text.name
	e.Line = 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	e.Column = 1 + utf8.RuneCountInString(before)
	where := printable(e.Source)
	if p.text.isFile || e.Line > 1 {
		where += fmt.Sprintf(", line %d", e.Line)
	}
	e.excerpt = fmt.Sprintf("  in %s, column %d:\n%s", where, e.Column, caretUnder(before, after))
	return e
}

// caretUnder shows a window of a line, with a caret under the start of after.
func caretUnder(before, after string) string {
	const window, indent = 72, "    "
	left, right := []rune(before), []rune(after)
	if keep := max(window/2, window-len(right)); len(left) > keep {
		left = append([]rune("…"), left[len(left)-keep:]...)
	}
	if keep := max(window/2, window-len(left)); len(right) > keep {
		right = append(right[:keep], '…')
	}
	shown := printable(string(left))
	return indent + shown + printable(string(right)) + "\n" + indent + strings.Repeat(" ", columns(shown)) + "^"
}

// printable blanks whatever a terminal would act on instead of showing.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
}

// columns is the width of s on a terminal.
func columns(s string) int {
	total := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}
