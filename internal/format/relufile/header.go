package relufile

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/nlpodyssey/safetensors"
)

const restore = "copy or build it again"

var errForeign = errors.New("not a .relu file; make one with sobolev build")

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: %s; %s", fmt.Sprintf(format, args...), restore)
}

func cut(size int64, needed uint64) error {
	return fmt.Errorf("the file is cut short: it has %d bytes and needs at least %d; %s", size, needed, restore)
}

// header is a safetensors header that fits its file and our limits.
type header struct {
	tensors     []extent // in the order of the file
	description string
}

type extent struct {
	name       string
	start, end uint64
}

// readHeader reads up to the first tensor of a file of the given size.
func readHeader(r io.Reader, size int64) (header, error) {
	text, err := readHeaderText(r, size)
	if err != nil {
		return header{}, err
	}
	var parsed safetensors.Metadata
	if err := json.Unmarshal(text, &parsed); err != nil {
		return header{}, damaged("its header does not parse (%v)", err)
	}
	if err := checkFormat(parsed.Metadata()); err != nil {
		return header{}, err
	}
	h := header{description: parsed.Metadata()[modelKey]}
	infos := parsed.Tensors()
	for name, info := range infos {
		h.tensors = append(h.tensors, extent{name, info.DataOffsets[0], info.DataOffsets[1]})
	}
	slices.SortFunc(h.tensors, func(a, b extent) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	for _, t := range h.tensors {
		if err := checkTensor(t, infos[t.name]); err != nil {
			return header{}, err
		}
	}
	return h, h.checkExtents(uint64(8+len(text)), size)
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
	if start[8] != '{' || length == 0 || length > maxHeaderBytes {
		return nil, errForeign
	}
	if 8+length > uint64(size) {
		return nil, cut(size, 8+length)
	}
	text := make([]byte, length)
	text[0] = start[8]
	_, err := io.ReadFull(r, text[1:])
	return text, err
}

func checkFormat(metadata map[string]string) error {
	text, ours := metadata[formatKey]
	if !ours {
		return fmt.Errorf("it holds tensors, but is %w", errForeign)
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return damaged("its format number is %q", text)
	}
	if number > formatNumber {
		return fmt.Errorf("the file has format %d, and this version reads up to format %d; upgrade sobolev", number, formatNumber)
	}
	return nil
}

func checkTensor(t extent, info *safetensors.TensorInfo) error {
	want, known := layout[t.name]
	if !known {
		return nil // an optional tensor of a later version
	}
	if info.DType != want.dtype {
		return damaged("the tensor %s has the type %v, not %v", t.name, info.DType, want.dtype)
	}
	elements := 1.0 // a float cannot wrap around
	for _, n := range info.Shape {
		elements *= float64(n)
	}
	if elements > float64(want.most) {
		return fmt.Errorf("the tensor %s declares %.0f elements, past the limit of %d", t.name, elements, want.most)
	}
	if elements*float64(want.dtype.Size()) != float64(t.end-t.start) {
		return damaged("the shape of the tensor %s does not fit its bytes", t.name)
	}
	return nil
}

// checkExtents checks that the tensors fill the file from first on, with the checksum last.
func (h header) checkExtents(first uint64, size int64) error {
	var last extent
	for _, t := range h.tensors {
		if t.start != last.end || t.end < t.start || t.end >= 1<<62 {
			return damaged("the tensor %q does not follow the one before", t.name)
		}
		last = t
	}
	switch needed := first + last.end; {
	case needed > uint64(size):
		return cut(size, needed)
	case needed < uint64(size):
		return damaged("it is %d bytes too long", uint64(size)-needed)
	case last.name != checksumTensor || last.end-last.start != sha256.Size:
		return damaged("it does not end in a checksum")
	}
	return nil
}
