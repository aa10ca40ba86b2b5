// Package tensorfile reads the header of a safetensors file, and checks it
// against the file before any tensor is allocated.
package tensorfile

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/nlpodyssey/safetensors"
)

// MaxHeaderBytes is the limit of every safetensors reader.
const MaxHeaderBytes = 100_000_000

// Restore is the advice for a file that is not as it was written.
const Restore = "copy or build it again"

// ErrForeign is the error for a file of another kind.
var ErrForeign = errors.New("not a safetensors file; write one with safetensors.torch.save_file")

// Damaged returns the error for a file that contradicts itself.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: %s; %s", fmt.Sprintf(format, args...), Restore)
}

func cut(size int64, needed uint64) error {
	return fmt.Errorf("the file is cut short: it has %d bytes and needs at least %d; %s", size, needed, Restore)
}

// Header is a header as the file gives it.
type Header struct {
	Tensors  []Tensor // in the order of the file
	Metadata map[string]string
	length   uint64
}

// Tensor declares one tensor.
type Tensor struct {
	Name string
	safetensors.TensorInfo
}

// Bytes is the length of the tensor's data.
func (t Tensor) Bytes() uint64 { return t.DataOffsets[1] - t.DataOffsets[0] }

// ReadHeader reads up to the first tensor of a file of the given size.
func ReadHeader(r io.Reader, size int64) (Header, error) {
	text, err := readHeaderText(r, size)
	if err != nil {
		return Header{}, err
	}
	var parsed safetensors.Metadata
	if err := json.Unmarshal(text, &parsed); err != nil {
		return Header{}, Damaged("its header does not parse (%v)", err)
	}
	h := Header{Metadata: parsed.Metadata(), length: uint64(8 + len(text))}
	for name, info := range parsed.Tensors() {
		h.Tensors = append(h.Tensors, Tensor{name, *info})
	}
	slices.SortFunc(h.Tensors, func(a, b Tensor) int {
		return cmp.Or(slices.Compare(a.DataOffsets[:], b.DataOffsets[:]), cmp.Compare(a.Name, b.Name))
	})
	return h, nil
}

func readHeaderText(r io.Reader, size int64) ([]byte, error) {
	var start [9]byte // the header's length, and its opening brace
	if size < int64(len(start)) {
		return nil, cut(size, uint64(len(start)))
	}
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint64(start[:])
	if start[8] != '{' || length == 0 || length > MaxHeaderBytes {
		return nil, ErrForeign
	}
	if 8+length > uint64(size) {
		return nil, cut(size, 8+length)
	}
	text := make([]byte, length)
	text[0] = start[8]
	_, err := io.ReadFull(r, text[1:])
	return text, err
}

// CheckShape checks that the tensor has at most so many elements, and the bytes for them.
func (t Tensor) CheckShape(most uint64) error {
	elements := 1.0 // a float cannot wrap around
	for _, n := range t.Shape {
		elements *= float64(n)
	}
	if elements > float64(most) {
		return fmt.Errorf("the tensor %q declares %.0f elements, past the limit of %d", t.Name, elements, most)
	}
	if elements*float64(t.DType.Size()) != float64(t.Bytes()) {
		return Damaged("the shape of the tensor %q does not fit its bytes", t.Name)
	}
	return nil
}

// CheckExtents checks that the tensors, one after another, fill a file of the given size.
func (h Header) CheckExtents(size int64) error {
	var last uint64
	for _, t := range h.Tensors {
		start, end := t.DataOffsets[0], t.DataOffsets[1]
		if start != last || end < start || end >= 1<<62 {
			return Damaged("the tensor %q does not follow the one before", t.Name)
		}
		last = end
	}
	switch needed := h.length + last; {
	case needed > uint64(size):
		return cut(size, needed)
	case needed < uint64(size):
		return Damaged("it is %d bytes too long", uint64(size)-needed)
	}
	return nil
}
