package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/sobolev/sobolev/internal/rates"
)

func writeRatesCSV(w io.Writer, table *rates.Table) error {
	lines := []string{"method,eps,grid,weights,layers,error_s0,uncertainty_s0,error_s0.5,uncertainty_s0.5,error_s1,uncertainty_s1"}
	for _, series := range table.Methods {
		for _, row := range series.Rows {
			setting := fmt.Sprintf(",%d", row.Grid)
			if row.Grid == 0 {
				setting = fmt.Sprintf("%v,", row.Eps)
			}
			line := fmt.Sprintf("%s,%s,%d,%d", series.Method, setting, row.Weights, row.Layers)
			for _, e := range row.Errors {
				if e == nil {
					line += ",,"
				} else {
					line += fmt.Sprintf(",%v,%v", e.Estimate, e.Uncertainty)
				}
			}
			lines = append(lines, line)
		}
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

func printRates(table *rates.Table, outputs []string) error {
	lines := []string{"method\tsetting\tweights\tlayers\t" + strings.Join(table.Norms, "\t")}
	slopes := []string{"", "slope against weights\t" + strings.Join(table.Norms, "\t")}
	notes := []string{"", "The errors are estimated."}
	for _, series := range table.Methods {
		for _, row := range series.Rows {
			lines = append(lines, series.Method+"\t"+rateCells(row))
		}
		slopes = append(slopes, series.Method+slopeCells(series.Slopes))
		for _, note := range series.Notes {
			note, _, _ = strings.Cut(note, "\n")
			notes = append(notes, printable(series.Method+": "+note))
		}
	}
	slopes = append(slopes, fmt.Sprintf("upper bound, n = %d%s", table.Order, slopeCells(table.Upper)), fmt.Sprintf("lower bound, n = %d%s", table.Order, slopeCells(table.Lower)))
	if len(outputs) > 0 {
		notes = append(notes, "wrote "+printable(strings.Join(outputs, ", ")))
	}
	columns := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, err := fmt.Fprintln(columns, strings.Join(append(append(lines, slopes...), notes...), "\n"))
	return errors.Join(err, columns.Flush())
}

func rateCells(row rates.Row) string {
	text := fmt.Sprintf("grid %d", row.Grid)
	if row.Grid == 0 {
		text = fmt.Sprintf("eps %.0e", row.Eps)
	}
	text += fmt.Sprintf("\t%d\t%d", row.Weights, row.Layers)
	for _, e := range row.Errors {
		switch {
		case e == nil:
			text += "\t-"
		case e.Uncertainty >= e.Estimate:
			text += fmt.Sprintf("\t< %.0e", 2*(e.Estimate+e.Uncertainty))
		default:
			text += fmt.Sprintf("\t%.1e", e.Estimate)
		}
	}
	return text
}

func slopeCells(slopes []*float64) (text string) {
	for _, slope := range slopes {
		if slope == nil {
			text += "\t-"
		} else {
			text += fmt.Sprintf("\t%.2f", *slope)
		}
	}
	return text
}
