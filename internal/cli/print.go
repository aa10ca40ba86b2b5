package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// The text report is cut to these sizes. The JSON one is whole.
const (
	mostLines   = 12
	mostItems   = 8
	mostColumns = 200
)

// field is a labelled part of the text report. It is left out if its text is empty.
type field struct{ label, text string }

func wantsJSON(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool("json")
	return wanted
}

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printResult prints a command's answer as JSON if that is wanted, and otherwise as its fields.
func printResult[T any](cmd *cobra.Command, value T, fields []field) error {
	if wantsJSON(cmd) {
		return printJSON(value)
	}
	return printFields(fields)
}

func printFields(fields []field) error {
	var text strings.Builder
	for _, f := range fields {
		if f.text == "" {
			continue
		}
		for _, line := range shorten(strings.Split(f.text, "\n"), mostLines) {
			fmt.Fprintf(&text, "%-10s %s\n", f.label, printable(line))
			f.label = ""
		}
	}
	_, err := os.Stdout.WriteString(text.String())
	return err
}

func joinNumbers(values []float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = strconv.FormatFloat(v, 'g', -1, 64)
	}
	return strings.Join(texts, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func shorten(items []string, most int) []string {
	if len(items) <= most+1 {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("… and %d more (--json shows all)", len(items)-most))
}

// printable cuts a long line, and keeps text from a file from steering the terminal.
func printable(line string) string {
	runes := []rune(line)
	if len(runes) > mostColumns {
		cut := mostColumns
		for cut > 0 && runes[cut] != ' ' { // never within a number
			cut--
		}
		runes = append(runes[:cut], ' ', '…')
	}
	for i, c := range runes {
		if !unicode.IsPrint(c) {
			runes[i] = ' '
		}
	}
	return string(runes)
}

// between prints an interval to seven digits, rounded outward.
func between(lo, hi float64) string { return "[" + outward(lo, -1) + ", " + outward(hi, 1) + "]" }

func outward(v, direction float64) string {
	for nudge := 0.0; ; nudge += 5e-8 {
		text := strconv.FormatFloat(v*(1+math.Copysign(nudge, direction*v)), 'g', 7, 64)
		if read, _ := strconv.ParseFloat(text, 64); direction*read >= direction*v {
			return text
		}
	}
}
