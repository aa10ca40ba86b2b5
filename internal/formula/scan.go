package formula

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// kind is the class of a token. An operator's kind is its ASCII character.
type kind rune

const (
	endToken kind = -iota - 1
	numberToken
	nameToken
	superscriptToken
	memberToken // ∈
)

type token struct {
	kind       kind
	start, end int32 // bytes of the text
}

var operators = map[rune]kind{
	'+': '+', '-': '-', '*': '*', '/': '/', '^': '^', '(': '(', ')': ')', '[': '[', ']': ']', ',': ',', ':': ':', '=': '=',
	'−': '-', '–': '-', '‐': '-', '‑': '-',
	'×': '*', '·': '*', '⋅': '*', '∙': '*', '∗': '*',
	'÷': '/', '∕': '/', '⁄': '/',
	'∈': memberToken,
}

const superscriptDigits = "⁰¹²³⁴⁵⁶⁷⁸⁹"

// statement is a formula, a range or a logical line of a file. Its brackets
// balance, and its last token is an endToken.
type statement struct {
	text   *text
	tokens []token
}

func (s statement) spelling(t token) string { return s.text.content[t.start:t.end] }
func (s statement) place(t token) place     { return place{s.text, int(t.start)} }

// at is token i, or the end if there are fewer.
func (s statement) at(i int) token { return s.tokens[min(i, len(s.tokens)-1)] }

type scanner struct {
	statement         // so far
	open      []token // brackets
	done      []statement
}

// scan cuts a text into statements. Only a file has other than one.
func scan(t *text) ([]statement, error) {
	s := scanner{statement: statement{text: t}}
	for offset := 0; offset < len(t.content); {
		rest := t.content[offset:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '#':
			size = span(rest, func(r rune) bool { return r != '\n' && r != '\r' })
		case (r == '\n' || r == '\r') && t.isFile && len(s.open) == 0:
			s.finish()
		case unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff':
		default:
			var k kind
			if k, size = firstToken(rest); size == 0 {
				return nil, place{t, offset}.errorf("%s", strayCharacter(r))
			}
			if err := s.add(token{k, int32(offset), int32(offset + size)}); err != nil {
				return nil, err
			}
		}
		offset += size
	}
	if len(s.open) > 0 {
		last := s.open[len(s.open)-1]
		return nil, s.place(last).errorf("this %c is never closed; add a %c", last.kind, closer(last.kind))
	}
	s.finish()
	return s.done, nil
}

func closer(open kind) kind {
	if open == '[' {
		return ']'
	}
	return ')'
}

func (s *scanner) add(t token) error {
	switch last := len(s.open) - 1; {
	case t.kind == '(' || t.kind == '[':
		s.open = append(s.open, t)
	case t.kind != ')' && t.kind != ']':
	case last < 0:
		return s.place(t).errorf("this %c closes nothing; remove it, or add the opening one", t.kind)
	case closer(s.open[last].kind) != t.kind:
		return s.place(t).errorf("expected %c to close the %c before this", closer(s.open[last].kind), s.open[last].kind)
	default:
		s.open = s.open[:last]
	}
	s.tokens = append(s.tokens, t)
	return nil
}

func (s *scanner) finish() {
	var end int32
	if len(s.tokens) > 0 {
		end = s.tokens[len(s.tokens)-1].end
	} else if s.text.isFile {
		return
	}
	s.done = append(s.done, statement{s.text, append(s.tokens, token{endToken, end, end})})
	s.tokens = nil
}

// firstToken is the kind and length of the token that starts s. The length is 0
// if none does.
func firstToken(s string) (kind, int) {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case strings.HasPrefix(s, "**"):
		return '^', 2
	case startsWithDigit(strings.TrimPrefix(s, ".")):
		return numberToken, numberLength(s)
	case startsName(r):
		return nameToken, nameLength(s)
	case r == '√':
		return nameToken, size
	case r == '⁻' || r == '⁺' || isSuperscriptDigit(r):
		return superscriptToken, size + span(s[size:], isSuperscriptDigit)
	}
	if k, ok := operators[r]; ok {
		return k, size
	}
	return 0, 0
}

// span is the length of the longest prefix of s whose characters all pass.
func span(s string, pass func(rune) bool) int { return len(s) - len(strings.TrimLeftFunc(s, pass)) }

func isDigit(r rune) bool            { return '0' <= r && r <= '9' }
func isSuperscriptDigit(r rune) bool { return strings.ContainsRune(superscriptDigits, r) }
func startsName(r rune) bool         { return r == '_' || unicode.IsLetter(r) }
func startsWithDigit(s string) bool  { return s != "" && isDigit(rune(s[0])) }

func continuesName(r rune) bool {
	return startsName(r) || isDigit(r) || unicode.IsMark(r) || '₀' <= r && r <= '₉'
}

// nameLength spans a name with its prefixes, as in np.sin.
func nameLength(s string) int {
	n := span(s, continuesName)
	for strings.HasPrefix(s[n:], ".") {
		if r, _ := utf8.DecodeRuneInString(s[n+1:]); !startsName(r) {
			break
		}
		n += 1 + span(s[n+1:], continuesName)
	}
	return n
}

func numberLength(s string) int {
	n := digitsLength(s)
	if strings.HasPrefix(s[n:], ".") {
		n += 1 + digitsLength(s[n+1:])
	}
	if n == len(s) || s[n] != 'e' && s[n] != 'E' {
		return n
	}
	exponent := n + 1
	if r, size := utf8.DecodeRuneInString(s[exponent:]); r == '+' || operators[r] == '-' {
		exponent += size
	}
	if !startsWithDigit(s[exponent:]) {
		return n
	}
	return exponent + span(s[exponent:], isDigit)
}

// digitsLength spans digits that may be grouped, as in 1_000.
func digitsLength(s string) int {
	n := span(s, isDigit)
	for n > 0 && strings.HasPrefix(s[n:], "_") && startsWithDigit(s[n+1:]) {
		n += 1 + span(s[n+1:], isDigit)
	}
	return n
}
