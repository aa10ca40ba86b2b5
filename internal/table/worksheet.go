package table

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// checkSheets finds what Excelize's rows pass over: broken XML, which they take for the end of the sheet, and rows or
// cells out of order, which they put in the wrong place. It returns the rows in which some sheet has a formula without a value.
func checkSheets(book *excelize.File) (uncomputed map[int]bool, err error) {
	uncomputed = map[int]bool{}
	for name, part := range book.Pkg.Range {
		if content, ok := part.([]byte); ok && path.Dir(fmt.Sprint(name)) == "xl/worksheets" {
			err = cmp.Or(err, (&sheetScan{uncomputed: uncomputed}).run(content))
		}
	}
	return uncomputed, err
}

type sheetScan struct {
	row, column int  // from 1
	isText      bool // the cell's formula gives text, which may be empty
	awaited     bool // the cell has a formula, and no value so far
	inValue     bool
	uncomputed  map[int]bool
}

func (s *sheetScan) run(content []byte) error {
	for decoder := xml.NewDecoder(bytes.NewReader(content)); ; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = s.start(token)
		case xml.CharData:
			s.awaited = s.awaited && !s.inValue
		case xml.EndElement:
			if s.inValue = false; token.Name.Local == "c" && s.awaited {
				s.uncomputed[s.row] = true
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *sheetScan) start(element xml.StartElement) (err error) {
	switch place := attribute(element, "r"); element.Name.Local {
	case "row":
		row := s.row + 1
		if place != "" {
			row, err = strconv.Atoi(place)
		}
		if err == nil && row <= s.row {
			return fmt.Errorf("row %d comes after row %d", row, s.row)
		}
		s.row, s.column = row, 0
	case "c":
		column := s.column + 1
		if place != "" {
			column, _, err = excelize.CellNameToCoordinates(place)
		}
		if err == nil && column <= s.column {
			return fmt.Errorf("the cell %s is out of order", place)
		}
		s.column, s.isText, s.awaited = column, attribute(element, "t") == "str", false
	case "f":
		s.awaited = !s.isText
	case "v":
		s.inValue = true
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
