package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Workbooks are read with archive/zip and encoding/xml. Excelize would add a millisecond to the start of every command.

const (
	zipMagic = "PK\x03\x04"
	// The size of a sheet in Excel.
	maxSheetRows    = 1 << 20
	maxSheetColumns = 1 << 14
)

type workbook struct {
	archive *zip.Reader
	Sheets  []struct {
		Name string `xml:"name,attr"`
		Link string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Links []struct {
		ID     string `xml:"Id,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
	Strings []richText `xml:"si"`
}

type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

func (t richText) String() string { return t.Text + strings.Join(t.Runs, "") }

type sheetRow struct {
	Number int `xml:"r,attr"`
	Cells  []struct {
		Place  string   `xml:"r,attr"`
		Type   string   `xml:"t,attr"`
		Value  string   `xml:"v"`
		Inline richText `xml:"is"`
	} `xml:"c"`
}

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
	book, err := openWorkbook(file)
	if err != nil {
		return nil, fmt.Errorf("this is not a text table, nor a whole .xlsx workbook (%w); save it as CSV or .xlsx", err)
	}
	part, err := book.find(sheet)
	if err != nil {
		return nil, err
	}
	rows, err := book.rows(part)
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged (%w); save it again", err)
	}
	text, err := tabSeparated(rows)
	if err == nil && !bytes.ContainsAny(text, "0123456789") {
		err = fmt.Errorf("%w on the sheet; the workbook has %s", errNoRows, list(book.names()))
	}
	return text, err
}

func openWorkbook(file []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	book := &workbook{archive: archive}
	for _, part := range []string{"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/sharedStrings.xml"} {
		err := book.read(part, func(d *xml.Decoder) error { return d.Decode(book) })
		if withoutText := len(book.Links) > 0 && errors.Is(err, fs.ErrNotExist); err != nil && !withoutText {
			return nil, err
		}
	}
	return book, nil
}

func (b *workbook) read(part string, decode func(*xml.Decoder) error) error {
	file, err := b.archive.Open(part)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	if info, err := file.Stat(); err == nil && info.Size() > maxFileSize {
		return errTooLarge
	}
	return decode(xml.NewDecoder(file))
}

func (b *workbook) names() (names []string) {
	for _, s := range b.Sheets {
		names = append(names, s.Name)
	}
	return names
}

// find returns the part of the archive that holds a sheet.
func (b *workbook) find(sheet string) (string, error) {
	names := b.names()
	index := slices.IndexFunc(names, func(name string) bool { return sheet == "" || strings.EqualFold(name, sheet) })
	if number, ok := columnNumber(sheet); ok && index < 0 {
		index = number
	}
	for _, link := range b.Links {
		if 0 <= index && index < len(names) && link.ID == b.Sheets[index].Link {
			if absolute, ok := strings.CutPrefix(link.Target, "/"); ok {
				return absolute, nil
			}
			return path.Join("xl", link.Target), nil
		}
	}
	return "", fmt.Errorf("there is no sheet %q; the workbook has %s", sheet, list(names))
}

func (b *workbook) rows(part string) (rows [][]string, err error) {
	cells := 0
	err = b.read(part, func(d *xml.Decoder) error {
		for cells <= maxValues {
			token, err := d.Token()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if start, ok := token.(xml.StartElement); ok && start.Name.Local == "row" {
				var row sheetRow
				if err := d.DecodeElement(&row, &start); err != nil {
					return err
				}
				for len(rows) < min(row.Number, maxSheetRows)-1 {
					rows = append(rows, nil)
				}
				rows = append(rows, b.cells(row))
				cells += len(rows[len(rows)-1])
			}
		}
		return errTooLarge
	})
	return rows, err
}

// cells returns a row as it is stored, and not as it is shown, so that numbers keep all their digits.
func (b *workbook) cells(row sheetRow) (cells []string) {
	for _, cell := range row.Cells {
		text := cell.Value + cell.Inline.String()
		if index, err := strconv.Atoi(text); cell.Type == "s" && err == nil && 0 <= index && index < len(b.Strings) {
			text = b.Strings[index].String()
		}
		if text == "" && cell.Place != "" {
			continue
		}
		column := 0
		for _, letter := range strings.TrimRight(cell.Place, "0123456789") {
			column = min(26*column+int(letter-'A')+1, maxSheetColumns)
		}
		for len(cells) < column-1 {
			cells = append(cells, "")
		}
		cells = append(cells, text)
	}
	return cells
}

var cellText = strings.NewReplacer("\t", " ", "\r", " ", "\n", " ", `"`, "'")

// tabSeparated writes rows of equal width, without the empty columns on their left.
func tabSeparated(rows [][]string) ([]byte, error) {
	first, end := maxSheetColumns, 0
	for _, row := range rows {
		if i := slices.IndexFunc(row, func(cell string) bool { return cell != "" }); i >= 0 {
			first, end = min(first, i), max(end, len(row))
		}
	}
	if len(rows)*(end-first) > maxValues {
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
