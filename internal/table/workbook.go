package table

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const zipMagic = "PK\x03\x04"

// workbookOptions read cells as they are stored, and not as they are shown, so that numbers keep all their digits.
// With equal limits, nothing is unpacked to disk.
var workbookOptions = excelize.Options{RawCellValue: true, UnzipSizeLimit: maxFileSize, UnzipXMLSizeLimit: maxFileSize}

// isWorkbook looks past the first byte only if it must, so as not to wait on a typed line.
func isWorkbook(src *bufio.Reader, first byte) bool {
	if first != zipMagic[0] {
		return false
	}
	start, _ := src.Peek(len(zipMagic)) // a failure comes again with the next read
	return string(start) == zipMagic
}

func (r *Reader) openWorkbook(ctx context.Context, src io.Reader, want Selection) error {
	content, err := readAll(ctx, src)
	if err == nil {
		content, err = sheetText(content, "")
	}
	if err != nil {
		return err
	}
	return r.openText(bytes.NewReader(content), want)
}

// sheetText turns one sheet of an .xlsx file into tab-separated text, with a line for each row.
// The sheet is given by its name or its number from 1; none means the first.
func sheetText(file []byte, sheet string) ([]byte, error) {
	book, err := excelize.OpenReader(bytes.NewReader(file), workbookOptions)
	if err != nil {
		return nil, fmt.Errorf("this is not a text table, nor a whole .xlsx workbook of at most 1 GiB unpacked (%w); save it as CSV or .xlsx", err)
	}
	defer book.Close() //nolint:errcheck // only read
	names := book.GetSheetList()
	if sheet, err = findSheet(names, sheet); err != nil {
		return nil, err
	}
	uncomputed, err := checkSheets(book)
	if err != nil {
		return nil, damaged(err)
	}
	rows, err := sheetRows(book, sheet, uncomputed)
	if err != nil {
		return nil, err
	}
	text, err := tabSeparated(rows)
	if err == nil && !bytes.ContainsAny(text, "0123456789") {
		err = fmt.Errorf("%w on the sheet; the workbook has %s", errNoRows, list(names))
	}
	return text, err
}

func findSheet(names []string, sheet string) (string, error) {
	if len(names) == 0 {
		return "", errBinary // some other zip archive
	}
	index := slices.IndexFunc(names, func(name string) bool { return sheet == "" || strings.EqualFold(name, sheet) })
	if number, ok := columnNumber(sheet); ok && index < 0 {
		index = number
	}
	if index < 0 || index >= len(names) {
		return "", fmt.Errorf("there is no sheet %q; the workbook has %s", sheet, list(names))
	}
	return names[index], nil
}

func damaged(cause error) error {
	return fmt.Errorf("the workbook is damaged (%w); save it again", cause)
}

// sheetRow is the part of a row from its first cell with a value, as tab-separated text.
type sheetRow struct {
	first, end int
	text       string
}

var cellText = strings.NewReplacer("\t", " ", "\r", " ", "\n", " ", `"`, "'")

// sheetRows counts the text before it copies it, as any number of cells may share one long string.
func sheetRows(book *excelize.File, sheet string, uncomputed map[int]bool) (all []sheetRow, err error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, damaged(err)
	}
	defer rows.Close() //nolint:errcheck // only read
	for values, size := 0, 0; rows.Next(); {
		cells, err := rows.Columns(workbookOptions)
		if err != nil {
			return nil, damaged(err)
		}
		for _, cell := range cells {
			size += len(cell)
		}
		if values += len(cells); values > maxValues || size > maxFileSize {
			return nil, errTooLarge
		}
		var row sheetRow
		if first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" }); first >= 0 {
			for i := first; i < len(cells); i++ {
				cells[i] = cellText.Replace(cells[i])
			}
			row = sheetRow{first, len(cells), strings.Join(cells[first:], "\t")}
		} else if len(cells) > 0 && uncomputed[len(all)+1] { // it would pass for an empty row
			return nil, fmt.Errorf("row %d has formulas that were never computed; open the workbook in a spreadsheet program and save it", len(all)+1)
		}
		all = append(all, row)
	}
	if err := rows.Error(); err != nil {
		return nil, damaged(err)
	}
	return all, nil
}

// tabSeparated writes rows of equal width, without the empty columns on their left.
func tabSeparated(rows []sheetRow) ([]byte, error) {
	first, end := excelize.MaxColumns, 0
	for _, row := range rows {
		if row.end > 0 {
			first, end = min(first, row.first), max(end, row.end)
		}
	}
	if len(rows)*end > maxValues {
		return nil, errTooLarge
	}
	var text []byte
	tabs := strings.Repeat("\t", end)
	for _, row := range rows {
		if row.end == 0 {
			row.first, row.end = first, first+1
		}
		text = append(append(text, tabs[:row.first-first]...), row.text...)
		text = append(append(text, tabs[:max(0, end-row.end)]...), '\n')
	}
	return text, nil
}
