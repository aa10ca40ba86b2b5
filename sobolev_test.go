package sobolev

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestTheSameBuildGivesTheSameBytesOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	t.Chdir(t.TempDir())
	first := map[string][]byte{}
	for _, cores := range []int{1, 4} {
		runtime.GOMAXPROCS(cores)
		m, err := Build(t.Context(), sampleProblem, Options{Eps: []float64{1e-4}})
		must(t, err)
		must(t, m.Save(t.Context(), "a.relu", "a.onnx"))
		for _, path := range []string{"a.relu", "a.onnx"} {
			file, err := os.ReadFile(path)
			must(t, err)
			if first[path] != nil && !bytes.Equal(file, first[path]) {
				t.Errorf("%s differs", path)
			}
			first[path] = file
		}
		loaded, err := Load("a.relu")
		must(t, err)
		if !reflect.DeepEqual(loaded.Report(), m.Report()) {
			t.Errorf("loaded %+v, saved %+v", loaded.Report(), m.Report())
		}
	}
}

func TestCancelledWorkLeavesNoFile(t *testing.T) {
	m, folder := loadSample(t), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, buildErr := Build(ctx, sampleProblem, Options{Eps: []float64{1e-4}})
	_, streamErr := m.StreamToFile(ctx, filepath.Join(folder, "y.npy"), strings.NewReader("1,1\n"), StreamOptions{})
	saveErr := m.Save(ctx, filepath.Join(folder, "a.relu"))
	batchErr := m.EvalBatch(ctx, []float64{1, 1}, make([]float64, 2), nil)
	for i, err := range []error{buildErr, streamErr, saveErr, batchErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestSaveWritesAllOrNone(t *testing.T) {
	m := loadSample(t)
	t.Chdir(t.TempDir())
	if err := m.Save(t.Context(), "a.relu", "a.txt"); !errors.Is(err, ErrExtension) {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestReadProblem(t *testing.T) {
	t.Chdir(t.TempDir())
	const text = "f = cos(θ)\r\n"
	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	for _, content := range []string{text, "\ufeff" + text, utf16} {
		must(t, os.WriteFile("p.txt", []byte(content), 0o600))
		if p, err := ReadProblem("p.txt"); err != nil || p.File != text {
			t.Errorf("%q was read as %q, %v", content, p.File, err)
		}
	}
	must(t, os.WriteFile("p.txt", make([]byte, 2<<20), 0o600))
	if _, err := ReadProblem("p.txt"); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
