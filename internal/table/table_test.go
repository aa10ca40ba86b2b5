package table

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

var xy = Selection{Names: []string{"x", "y"}}

// copyJob passes the selected columns through in small blocks, and refuses the value 99.
func copyJob(names []string) Job {
	return Job{
		Columns: names,
		MaxRows: 7,
		Admit: func(x []float64) (int, error) {
			if i := slices.Index(x, 99); i >= 0 {
				return i, errors.New("refused")
			}
			return 0, nil
		},
		NewWorker: func() func(x, y []float64) { return func(x, y []float64) { copy(y, x) } },
	}
}

func convert(ctx context.Context, src io.Reader, want Selection, out Output) error {
	r, err := Open(ctx, src, "t", want)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = r.Map(ctx, out, copyJob(want.Names))
	return err
}

func tempFile(t *testing.T, content string) *os.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// sources gives content as a file, as a stream, and if it is short a byte at a time.
func sources(t *testing.T, content string) map[string]io.Reader {
	t.Helper()
	all := map[string]io.Reader{"file": tempFile(t, content), "stream": strings.NewReader(content)}
	if len(content) < 1000 {
		all["trickle"] = iotest.OneByteReader(strings.NewReader(content))
	}
	return all
}

// expectRows checks the CSV that content is read as, without the header.
func expectRows(t *testing.T, content string, want Selection, rows string) {
	t.Helper()
	for kind, src := range sources(t, content) {
		var out bytes.Buffer
		err := convert(t.Context(), src, want, Output{Format: CSV, Writer: &out})
		if _, got, _ := strings.Cut(out.String(), "\n"); err != nil || got != rows {
			t.Errorf("%.200q from a %s: got %.200q, %v; want %.200q", content, kind, got, err, rows)
		}
	}
}

func expectError(t *testing.T, content string, want Selection, message string) {
	t.Helper()
	for kind, src := range sources(t, content) {
		err := convert(t.Context(), src, want, Output{Format: CSV, Writer: io.Discard})
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%.200q from a %s: got %v, want %q", content, kind, err, message)
		}
	}
}
