package nnet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// lines reads lines of numbers, and gathers the description from the comments among them.
type lines struct {
	*bufio.Scanner
	number      int
	description strings.Builder
	commas      bool // the last line of numbers ended in one
	ended       bool // the current line has its line ending
}

func newLines(r io.Reader) *lines {
	l := &lines{Scanner: bufio.NewScanner(transform.NewReader(r, textunicode.BOMOverride(textunicode.UTF8.NewDecoder())))}
	l.Buffer(nil, math.MaxInt32)
	l.Split(l.split)
	return l
}

// split finds a line that ends in LF, CRLF or CR.
func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch l.ended = end >= 0; {
	case bytes.HasPrefix(data[max(end, 0):], []byte("\r\n")):
		return end + 2, data[:end], nil
	case l.ended && (atEOF || end < len(data)-1):
		return end + 1, data[:end], nil
	case atEOF && len(data) > 0:
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (l *lines) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", l.number, fmt.Sprintf(format, args...))
}

// next returns the next line that is neither blank nor a comment, or io.EOF.
func (l *lines) next() (string, error) {
	for l.Scan() {
		l.number++
		if piece, ours := strings.CutPrefix(l.Text(), descriptionPrefix); ours {
			l.description.WriteString(piece)
		}
		text, _, _ := strings.Cut(l.Text(), "//")
		if text = strings.TrimSpace(text); text != "" {
			return text, nil
		}
	}
	if l.Err() != nil {
		return "", l.Err()
	}
	return "", io.EOF
}

// numbers returns the numbers of the next line, which holds what is named. They may be infinite.
func (l *lines) numbers(what string) ([]float64, error) {
	text, err := l.next()
	switch {
	case errors.Is(err, io.EOF) && l.number == 0:
		return nil, errors.New("the file is empty; copy it again")
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("the file is cut short: it ends after line %d, before %s; copy it again", l.number, what)
	case err != nil:
		return nil, err
	}
	comma := strings.HasSuffix(text, ",")
	if l.commas && !comma && !l.ended {
		return nil, l.errorf("the file is cut short: it ends without the comma that the line before has; copy it again")
	}
	l.commas = comma
	var values []float64
	for field := range strings.SplitSeq(strings.TrimRightFunc(text, func(c rune) bool { return c == ',' || unicode.IsSpace(c) }), ",") {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(v) {
			return nil, l.errorf("%.40q is not a number; the line should hold %s, with commas between numbers", strings.TrimSpace(field), what)
		}
		values = append(values, v)
	}
	return values, nil
}

// exactly returns a line of so many finite numbers.
func (l *lines) exactly(count int, what string) ([]float64, error) {
	values, err := l.numbers(what)
	if err != nil {
		return nil, err
	}
	if len(values) != count {
		return nil, l.errorf("it has %d numbers, and should have %d: %s", len(values), count, what)
	}
	for _, v := range values {
		if math.IsInf(v, 0) {
			return nil, l.errorf("%v is among %s", v, what)
		}
	}
	return values, nil
}
