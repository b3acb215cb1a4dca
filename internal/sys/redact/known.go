package redact

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// maxEscapable bounds the secrets for which a pattern is compiled. Longer ones
// are found in their fixed forms only.
const maxEscapable = 16 << 10

// known is one secret and the ways in which it may be written.
type known struct {
	value   string
	short   bool
	forms   []string
	escaped []escaped
	parts   []string // into which a query splits it
	sent    *known   // what stands before its "#"
}

// escaped finds a text in which each character other than an ASCII letter or
// digit may be escaped or not. Encoders disagree on which ones to escape, and
// are stacked, so no list of whole forms would do.
type escaped struct {
	words   []string // what no encoder changes: a quick test for absence
	pattern func() *regexp.Regexp
}

func newKnown(value string) *known {
	text := strings.TrimSpace(value)
	k := spelled(text)
	if k.value, k.short = value, TooShort(value); k.short {
		return k
	}
	k.split(text)
	for _, plain := range distinct(value, text, latin1(value), latin1(text), componentEscapes.Replace(url.QueryEscape(text)), stringEscapes.Replace(text)) {
		k.forms = append(k.forms, byteForms(plain)...)
	}
	k.forms = distinct(append(k.forms, latin1(text))...)
	return k
}

// spelled knows a text however it is written, escaped or not.
func spelled(text string) *known {
	k := &known{}
	for _, reading := range asDecoded(text) {
		for _, variant := range asWritten(reading) {
			k.forms = append(k.forms, variant)
			if len(variant) <= maxEscapable && strings.ContainsFunc(variant, escapable) {
				k.escaped = append(k.escaped, escaped{
					words:   distinct(strings.FieldsFunc(variant, escapable)...),
					pattern: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(escapedPattern(variant)) }),
				})
			}
		}
	}
	return k
}

// componentEscapes turns Go's escaping of a query into that of encodeURIComponent.
var componentEscapes = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// stringEscapes does what JSON.stringify does to the characters that can be typed.
var stringEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`)

// latin1 gives the bytes that btoa and HTTP headers make of a text, or the text if they cannot.
func latin1(text string) string {
	var narrow []byte
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			return text
		}
		narrow = append(narrow, byte(r))
	}
	return string(narrow)
}

func distinct(texts ...string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}

func escapable(r rune) bool { return r >= utf8.RuneSelf || !alphanumeric(byte(r)) }

func alphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

var (
	toURLSafe = strings.NewReplacer("+", "-", "/", "_")
	toQuery   = strings.NewReplacer("+", "%2B", "/", "%2F", "=", "%3D")
)

// byteForms lists the encodings that change every byte.
func byteForms(value string) []string {
	digits := hex.EncodeToString([]byte(value))
	percent := "%" + strings.ReplaceAll(fmt.Sprintf("% x", value), " ", "%")
	forms := []string{digits, strings.ToUpper(digits), percent, strings.ToUpper(percent)}
	for offset := range 3 {
		// Inside a longer text, the characters at either end also depend on the
		// bytes around the secret. Those between them do not.
		padded := base64.StdEncoding.EncodeToString(append(make([]byte, offset), value...))
		first, last := (offset*8+5)/6, (offset+len(value))*8/6
		for _, form := range []string{padded[first:last], padded[first:], strings.TrimRight(padded[first:], "=")} {
			forms = append(forms, form, toURLSafe.Replace(form), toQuery.Replace(form))
		}
	}
	return forms
}

const whiteSpace = `(?:[\s\v\x{85}\p{Z}+]|\\+[ nrtfv]|(?i:%(?:25)*(?:20|0[9a-d]|2b|c2%(?:25)*a0)|\\+(?:u00|x)(?:20|0[9a-d]|a0)|` +
	`&nbsp;|&#(?:9|10|13|32|43|160|x0*[9ad]|x20|xa0);`

var (
	entities = map[rune]string{'&': "amp", '<': "lt", '>': "gt", '"': "quot", '\'': "apos"}
	controls = map[rune]string{'\a': "a", '\b': "b"}
)

func escapedPattern(text string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case unicode.IsSpace(r):
			size = len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
			b.WriteString("(?:" + whiteSpace)
			for _, space := range text[:size] {
				if space >= utf8.RuneSelf {
					b.WriteString("|" + escapes(space, string(space)))
				}
			}
			b.WriteString("))+")
			if !strings.Contains(text[:size], " ") && strings.ContainsAny(text[:size], "\t\r\n") { // a URL drops these
				b.WriteString("|")
			}
			b.WriteString(")")
		case escapable(r):
			// The escapes come first, since each begins with a character that may be the literal one.
			inner := b.Len() > 0 && size < len(text)
			fmt.Fprintf(&b, `(?:(?i:%s)|\\*\x{%x})`, escapes(r, text[:size]), r)
			if isUndrawn(r) {
				b.WriteString("?")
			} else if inner && (r == '"' || r == '\'') { // SQL and CSV double a quote, and a shell makes three of it
				b.WriteString("{1,3}")
			}
		default:
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}

// escapes is a pattern for one character as URLs, JSON, Go, JavaScript and HTML escape it.
func escapes(r rune, raw string) string {
	const ampersand = `(?:&|\\+u0026)(?:amp;)*`
	var percent, bytes, units, wide string
	for _, c := range []byte(raw) {
		percent += fmt.Sprintf(`%%(?:25)*%02x`, c)
		bytes += fmt.Sprintf(`\\+x%02x`, c)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		units += fmt.Sprintf(`\\+u%04x`, unit)
		wide += fmt.Sprintf(`%%(?:25)*u%04x`, unit)
	}
	list := []string{percent, bytes, units, fmt.Sprintf(`\\+(?:u%08[1]x|x%02[1]x)|%[2]s#(?:0*%[1]d|x0*%[1]x);`, r, ampersand)}
	if r >= utf8.RuneSelf { // as JavaScript's escape writes it
		list = append(list, fmt.Sprintf(`%%(?:25)*%02x`, r), wide)
	}
	if name, ok := entities[r]; ok {
		list = append(list, ampersand+name+";")
	}
	if letter, ok := controls[r]; ok {
		list = append(list, `\\+`+letter)
	}
	if r == '\\' { // in a URL's path
		list = append(list, "/")
	}
	if r == '"' || r == '\\' { // JSON inside a URL
		list = append(list, `(?:%5c)+`+percent)
	}
	return strings.Join(list, "|")
}

// find adds the places where the secret stands in s.
func (k *known) find(s string, spans []span) []span {
	add := func(start, end int) {
		if !k.short || wholeWord(s, start, end) {
			spans = append(spans, span{start, end})
		}
	}
	for _, form := range k.forms {
		for at := 0; ; at++ {
			i := strings.Index(s[at:], form)
			if i < 0 {
				break
			}
			at += i
			add(at, at+len(form))
		}
	}
	for _, e := range k.escaped {
		if !slices.ContainsFunc(e.words, func(word string) bool { return !strings.Contains(s, word) }) {
			for _, m := range e.pattern().FindAllStringIndex(s, -1) {
				add(m[0], m[1])
			}
		}
	}
	return k.findSent(s, spans)
}

func wholeWord(s string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:start])
	after, _ := utf8.DecodeRuneInString(s[end:])
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return !inWord(before) && !inWord(after)
}
