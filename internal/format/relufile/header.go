package relufile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/sobolev/sobolev/internal/format/tensorfile"
)

var errForeign = errors.New("not a .relu file; make one with sobolev build")

// readHeader reads a header that fits its file and our limits, and ends in a checksum.
func readHeader(r io.Reader, size int64) (h tensorfile.Header, err error) {
	if h, err = tensorfile.ReadHeader(r, size); errors.Is(err, tensorfile.ErrForeign) {
		return h, errForeign
	} else if err != nil {
		return h, err
	}
	if err := checkFormat(h.Metadata); err != nil {
		return h, err
	}
	var last tensorfile.Tensor
	for _, last = range h.Tensors {
		if err := checkTensor(last); err != nil {
			return h, err
		}
	}
	if err := h.CheckExtents(size); err != nil {
		return h, err
	}
	if last.Name != checksumTensor || last.Bytes() != sha256.Size {
		return h, tensorfile.Damaged("it does not end in a checksum")
	}
	return h, nil
}

func checkFormat(metadata map[string]string) error {
	text, ours := metadata[formatKey]
	if !ours {
		return fmt.Errorf("it holds tensors, but is %w", errForeign)
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return tensorfile.Damaged("its format number is %q", text)
	}
	if number > formatNumber {
		return fmt.Errorf("the file has format %d, and this version reads up to format %d; upgrade sobolev", number, formatNumber)
	}
	return nil
}

func checkTensor(t tensorfile.Tensor) error {
	want, known := layout[t.Name]
	if !known {
		return nil // an optional tensor of a later version
	}
	if t.DType != want.dtype {
		return tensorfile.Damaged("the tensor %s has the type %v, not %v", t.Name, t.DType, want.dtype)
	}
	return t.CheckShape(want.most)
}
