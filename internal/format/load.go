package format

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sobolev/sobolev/internal/model"
)

// Load reads and validates the model at path. withRelu vouches that the
// activation is ReLU, for a file that names none.
func Load(ctx context.Context, path string, withRelu bool) (*model.Model, error) {
	f, err := find("read", path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot read %s: it is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	m, err := f.read(ctx, source{file, path, info.Size(), withRelu})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}
