package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	readSize      = 256 << 10
	maxRecordSize = 4 << 20
)

// decoded turns text that starts with a byte-order mark into plain UTF-8. Text
// that starts in ASCII has none, and the decoder would hold back a short typed line.
func decoded(r io.Reader, first byte) io.Reader {
	if first < utf8.RuneSelf {
		return r
	}
	return transform.NewReader(bufio.NewReaderSize(r, readSize), unicode.BOMOverride(transform.Nop))
}

// recordReader cuts text into records: lines, but for line breaks within quotes.
// It never waits for more input than the record that it is asked for.
type recordReader struct {
	src     io.Reader
	buffer  []byte // every line ends in '\n' alone
	start   int    // of the unclaimed part of buffer
	line    int64  // the line at start, from 1
	afterCR bool
	atEnd   bool
}

func (r *recordReader) pending() []byte { return r.buffer[r.start:] }

// skip gives up the next n bytes.
func (r *recordReader) skip(n int) {
	r.line += int64(bytes.Count(r.pending()[:n], []byte{'\n'}))
	r.start += n
}

// peek returns the record at an offset in the pending text, with its line break.
// Quotes count where they follow one of the separators.
func (r *recordReader) peek(offset int, separators string) ([]byte, error) {
	for {
		text := r.pending()[offset:]
		n := recordLength(text, separators)
		switch {
		case n > 0:
			return text[:n], nil
		case r.atEnd && len(text) == 0:
			return nil, io.EOF
		case r.atEnd:
			return nil, fmt.Errorf("line %d opens a quote that is never closed", r.lineAt(offset))
		case len(text) > maxRecordSize:
			return nil, fmt.Errorf("line %d is past the limit of %d MiB, or opens a quote that is never closed; put each point on a line of its own",
				r.lineAt(offset), maxRecordSize>>20)
		}
		if err := r.fill(); err != nil {
			return nil, err
		}
	}
}

func (r *recordReader) lineAt(offset int) int64 {
	return r.line + int64(bytes.Count(r.pending()[:offset], []byte{'\n'}))
}

// peekRun returns at least one record, and more of those at hand up to about size bytes.
func (r *recordReader) peekRun(size int, separators string) ([]byte, error) {
	first, err := r.peek(0, separators)
	if err != nil {
		return nil, err
	}
	text, end := r.pending(), len(first)
	if window := text[:min(size, len(text))]; bytes.IndexByte(window, '"') < 0 {
		return text[:max(end, bytes.LastIndexByte(window, '\n')+1)], nil
	}
	for n := end; n > 0 && end < size; end += n {
		n = recordLength(text[end:], separators)
	}
	return text[:end], nil
}

// fill reads once.
func (r *recordReader) fill() error {
	if r.start > 0 {
		r.buffer, r.start = r.buffer[:copy(r.buffer, r.pending())], 0
	}
	old := len(r.buffer)
	r.buffer = slices.Grow(r.buffer, readSize)
	n, err := r.src.Read(r.buffer[old : old+readSize])
	r.buffer = r.buffer[:old+r.unifyLineBreaks(r.buffer[old:old+n])]
	if !errors.Is(err, io.EOF) {
		return err
	}
	r.atEnd = true
	r.buffer = bytes.TrimRight(r.buffer, "\x1a") // the end mark of DOS
	if n := len(r.buffer); n > 0 && r.buffer[n-1] != '\n' {
		r.buffer = append(r.buffer, '\n')
	}
	return nil
}

// unifyLineBreaks turns CR LF and a lone CR into LF in place, and returns the new length.
func (r *recordReader) unifyLineBreaks(text []byte) int {
	n := 0
	for rest := text; len(rest) > 0; {
		if r.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, r.afterCR = bytes.Cut(rest, []byte{'\r'})
		n += copy(text[n:], line)
		if r.afterCR {
			text[n] = '\n'
			n++
		}
	}
	return n
}

// recordLength returns the length of text's first record with its line break, or 0 if that has not come yet.
func recordLength(text []byte, separators string) int {
	end := bytes.IndexByte(text, '\n')
	if end < 0 || bytes.IndexByte(text[:end], '"') < 0 || isComment(text[:end]) {
		return end + 1
	}
	cellStart := true
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			return i + 1
		case c == '"' && cellStart:
			n := quotedLength(text[i:])
			if n == 0 {
				return 0
			}
			i, cellStart = i+n-1, false
		case strings.IndexByte(separators, c) >= 0:
			cellStart = true
		case !isBlank(c):
			cellStart = false
		}
	}
	return 0
}

// quotedLength returns the length of the quoted string that text starts with, or 0 if it is not closed.
func quotedLength(text []byte) int {
	for i := 1; ; i++ { // the step skips the second of two quotes
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return 0
		}
		if i += n + 1; i == len(text) || text[i] != '"' {
			return i
		}
	}
}

// spreadsheetErrors look like comments, but are cells: their rows must not vanish.
var spreadsheetErrors = []string{"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!"}

func isComment(record []byte) bool {
	record = trim(record)
	return len(record) > 0 && record[0] == '#' &&
		!slices.ContainsFunc(spreadsheetErrors, func(e string) bool { return bytes.HasPrefix(record, []byte(e)) })
}
