package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/format/npy"
	"github.com/sobolev/sobolev/internal/rawbytes"
)

// longTable returns the same rows as CSV and as .npy. From row bad on, they hold a refused value.
func longTable(bad int) (text, file string) {
	const rows = 30_000
	var lines strings.Builder
	var values []float64
	for i := range rows {
		y := 0.5
		if i+1 >= bad {
			y = 99
		}
		values = append(values, float64(-i-1), y)
		fmt.Fprintf(&lines, "%d,%v\n", -i-1, y)
	}
	return lines.String(), string(npy.Float64Header(rows, 2)) + string(rawbytes.Of(values))
}

func TestRowsKeepTheirOrderOnEveryPath(t *testing.T) {
	text, file := longTable(1 << 30)
	for _, content := range []string{text, file} {
		expectRows(t, content, xy, text)
		for kind, src := range sources(t, content) {
			var out bytes.Buffer
			if err := convert(t.Context(), src, xy, Output{Format: NPY, Writer: &out}); err != nil || out.String() != file {
				t.Errorf("%s to a stream: wrong bytes, or %v", kind, err)
			}
		}
		for kind, src := range sources(t, content) {
			out := tempFile(t, "")
			err := convert(t.Context(), src, xy, Output{Format: NPY, At: out})
			if got, _ := io.ReadAll(out); err != nil || string(got) != file {
				t.Errorf("%s to a file: wrong bytes, or %v", kind, err)
			}
		}
	}
}

func TestTheFirstErrorIsReported(t *testing.T) {
	text, file := longTable(20_001)
	for _, content := range []string{text, file} {
		expectError(t, content, xy, "row 20001, column 2")
		out := tempFile(t, "")
		if err := convert(t.Context(), tempFile(t, content), xy, Output{Format: NPY, At: out}); err == nil || !strings.Contains(err.Error(), "row 20001,") {
			t.Errorf("got %v", err)
		}
	}
}

func TestTextFormats(t *testing.T) {
	want := Selection{Names: []string{"=cmd()", `a,"b"`}}
	for format, text := range map[Format]string{
		CSV:  "'=cmd(),\"a,\"\"b\"\"\"\n1e-07,+Inf\n3,4\n",
		TSV:  "'=cmd()\t\"a,\"\"b\"\"\"\n1e-07\t+Inf\n3\t4\n",
		JSON: `{"columns":["=cmd()","a,\"b\""],"rows":[` + "\n[1e-07,null],\n[3,4]\n]}\n",
	} {
		var out bytes.Buffer
		if err := convert(t.Context(), strings.NewReader("1e-7,inf\n3,4\n"), want, Output{Format: format, Writer: &out}); err != nil || out.String() != text {
			t.Errorf("%s: got %q, %v; want %q", format, &out, err, text)
		}
	}
}

// converse starts a conversion whose input stays open, and has it answer two lines.
func converse(ctx context.Context, t *testing.T) (keyboard io.Writer, done chan error) {
	t.Helper()
	in, typed := io.Pipe()
	answers, out := io.Pipe()
	t.Cleanup(func() { _ = typed.Close() })
	done = make(chan error)
	go func() { done <- convert(ctx, in, Selection{Names: []string{"x"}}, Output{Format: CSV, Writer: out}) }()
	lines := bufio.NewScanner(answers)
	for _, exchange := range [][]string{{"1\n", "x", "1"}, {"2\r\n", "2"}} {
		_, _ = io.WriteString(typed, exchange[0])
		for _, want := range exchange[1:] {
			if !lines.Scan() || lines.Text() != want {
				t.Fatalf("the answer is %q, want %q", lines.Text(), want)
			}
		}
	}
	return typed, done
}

func TestABadTypedLineEndsTheWait(t *testing.T) {
	keyboard, done := converse(t.Context(), t)
	_, _ = io.WriteString(keyboard, "99\n")
	if err := <-done; err == nil || !strings.Contains(err.Error(), "row 3") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingEndsTheWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, done := converse(ctx, t)
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
