package table

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"path"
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
	rows, err := sheetRows(book, sheet)
	if err = cmp.Or(err, checkSheets(book)); err != nil {
		return nil, fmt.Errorf("the workbook is damaged (%w); save it again", err)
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

// sheetRows stops once it is past maxValues, which tabSeparated then refuses.
func sheetRows(book *excelize.File, sheet string) (all [][]string, err error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	for cells := 0; cells <= maxValues && rows.Next(); {
		row, err := rows.Columns(workbookOptions)
		if err != nil {
			return nil, err
		}
		all, cells = append(all, row), cells+len(row)
	}
	return all, rows.Close()
}

// checkSheets finds broken XML, which Excelize's rows take for the end of the sheet.
func checkSheets(book *excelize.File) (err error) {
	for name, part := range book.Pkg.Range {
		if content, ok := part.([]byte); ok && path.Dir(fmt.Sprint(name)) == "xl/worksheets" && len(content) > 0 {
			err = cmp.Or(err, xml.Unmarshal(content, &struct{}{}))
		}
	}
	return err
}

var cellText = strings.NewReplacer("\t", " ", "\r", " ", "\n", " ", `"`, "'")

// tabSeparated writes rows of equal width, without the empty columns on their left.
func tabSeparated(rows [][]string) ([]byte, error) {
	first, end := excelize.MaxColumns, 0
	for _, row := range rows {
		if i := slices.IndexFunc(row, func(cell string) bool { return cell != "" }); i >= 0 {
			first, end = min(first, i), max(end, len(row))
		}
	}
	if len(rows)*end > maxValues {
		return nil, errTooLarge
	}
	var text []byte
	for _, row := range rows {
		for column := first; column < end; column++ {
			if column > first {
				text = append(text, '\t')
			}
			if column < len(row) {
				text = append(text, cellText.Replace(row[column])...)
			}
		}
		text = append(text, '\n')
	}
	return text, nil
}
