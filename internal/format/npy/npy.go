// Package npy reads and writes the header of NumPy's array files, and decodes
// their numbers. Callers move the data themselves, in pieces and in parallel.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// Magic starts every file.
const Magic = "\x93NUMPY"

// HeaderSize is the length of every header that Float64Header makes.
const HeaderSize = 128

const (
	maxHeaderSize = 1 << 20
	maxElements   = 1 << 56
)

var errHeader = errors.New("the .npy header is damaged or cut short; save the array again")

// Header describes the array that follows it.
type Header struct {
	Type    Type
	Fortran bool // stored column by column
	Shape   []int64
	Size    int64 // of the header itself, in bytes
}

// Float64Header returns the header of a float64 matrix that is stored row by row.
func Float64Header(rows int64, columns int) []byte {
	header := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), HeaderSize-10)
	text := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", rows, columns)
	return fmt.Appendf(header, "%-*s\n", HeaderSize-11, text)
}

// ReadHeader reads a header, and nothing after it.
func ReadHeader(r io.Reader) (Header, error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil || string(start[:len(Magic)]) != Magic {
		return Header{}, errHeader
	}
	size := 10
	switch version := start[6]; version {
	case 1:
	case 2, 3: // the length takes four bytes, not two
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return Header{}, errHeader
		}
		size = 12
	default:
		return Header{}, fmt.Errorf("version %d of .npy is unknown; save the array with numpy.save", version)
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeaderSize {
		return Header{}, errHeader
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return Header{}, errHeader
	}
	h, err := parseHeader(string(text))
	h.Size = int64(size + len(text))
	return h, err
}

// parseHeader reads the Python dictionary, whose keys may come in any order.
func parseHeader(text string) (h Header, err error) {
	fields := map[string]string{}
	entry := regexp.MustCompile(`['"](\w+)['"]\s*:\s*(\([^)]*\)|['"][^'"]*|\w+|\[)`)
	for _, match := range entry.FindAllStringSubmatch(text, -1) {
		fields[match[1]] = match[2]
	}
	descr, order, shape := fields["descr"], fields["fortran_order"], fields["shape"]
	if descr == "[" {
		return h, errors.New("the array has named fields; save a plain one, as numpy.column_stack makes")
	}
	if descr == "" || (order != "True" && order != "False") || !strings.HasPrefix(shape, "(") {
		return h, errHeader
	}
	h.Fortran = order == "True"
	if h.Type, err = parseType(descr[1:]); err != nil {
		return h, err
	}
	h.Shape, err = parseShape(shape)
	return h, err
}

func parseShape(tuple string) ([]int64, error) {
	var shape []int64
	elements := 1.0
	// Python 2 wrote (3L, 2L).
	for field := range strings.FieldsFuncSeq(tuple, func(r rune) bool { return strings.ContainsRune("(), L", r) }) {
		n, err := strconv.ParseInt(field, 10, 64)
		if elements *= float64(max(n, 1)); err != nil || n < 0 || elements > maxElements {
			return nil, errHeader
		}
		shape = append(shape, n)
	}
	return shape, nil
}
