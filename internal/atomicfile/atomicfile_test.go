//go:build unix

package atomicfile

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(ctx context.Context, t *testing.T, path string) *File {
	t.Helper()
	f, err := Create(ctx, path)
	must(t, err)
	_, err = io.WriteString(f, "new")
	must(t, err)
	return f
}

func write(t *testing.T, path string) {
	t.Helper()
	f := start(t.Context(), t, path)
	defer f.Discard()
	must(t, Commit(f))
}

func expectFolder(t *testing.T, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	must(t, err)
	got := map[string]string{}
	for _, entry := range entries {
		text, _ := os.ReadFile(entry.Name())
		got[entry.Name()] = string(text)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func TestAllOrNone(t *testing.T) {
	for _, fail := range []bool{false, true} {
		t.Chdir(t.TempDir())
		must(t, os.WriteFile("a", []byte("old"), 0o600))
		files := []*File{start(t.Context(), t, "a"), start(t.Context(), t, "b"), start(t.Context(), t, "c")}
		want := map[string]string{"a": "new", "b": "new", "c": "new"}
		if fail {
			must(t, os.Mkdir("c", 0o700))
			want = map[string]string{"a": "old", "c": ""}
		}
		if err := Commit(files...); (err != nil) != fail {
			t.Errorf("Commit: %v", err)
		}
		for _, f := range files {
			f.Discard()
		}
		expectFolder(t, want)
	}
}

func TestCancelLeavesTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a", []byte("old"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	f := start(ctx, t, "a")
	cancel()
	if err := Commit(f); !errors.Is(err, context.Canceled) {
		t.Errorf("Commit: %v", err)
	}
	f.Discard()
	expectFolder(t, map[string]string{"a": "old"})
}

func TestModes(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("old", nil, 0o600))
	must(t, os.Chmod("old", 0o606))
	defer syscall.Umask(syscall.Umask(0o027))
	for path, want := range map[string]fs.FileMode{"old": 0o606, "fresh": 0o640} {
		write(t, path)
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode() != want {
			t.Errorf("%s has the mode %v, want %v", path, info.Mode(), want)
		}
	}
}

func TestLinksAreWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("real", "link"))
	for range 2 { // dangling at first
		write(t, "link")
		expectFolder(t, map[string]string{"real": "new", "link": "new"})
		_, err := os.Readlink("link")
		must(t, err)
	}
}

func TestPipesAreNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	must(t, Check(t.Context(), "pipe"))
	received := make(chan []byte)
	go func() {
		text, _ := os.ReadFile("pipe")
		received <- text
	}()
	write(t, "pipe")
	if text := <-received; string(text) != "new" {
		t.Errorf("the pipe gave %q", text)
	}
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Check(t.Context(), "fine"))
	for path, want := range map[string]string{"missing/a": "cannot write missing/a: no such file", ".": "is a directory", "": "is empty"} {
		if err := Check(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Check(%q) = %v, want %q", path, err, want)
		}
	}
	expectFolder(t, map[string]string{})
}
