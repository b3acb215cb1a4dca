package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A secret that a page puts into a URL unencoded is taken apart by whoever reads the URL: a request
// ends before "#", a query is split at "&" and "=", and "+" and "%41" are decoded.

var percentEscapes = regexp.MustCompile(`(?:%[0-9a-fA-F]{2})+`)

// asDecoded gives a text, and what a reader of URLs makes of it.
func asDecoded(text string) []string {
	readings := []string{text, percentEscapes.ReplaceAllStringFunc(text, func(escapes string) string { // any other "%" stays
		plain, _ := url.PathUnescape(escapes) // they are valid
		return strings.ToValidUTF8(plain, "\uFFFD")
	})}
	if plain, err := url.PathUnescape(text); err == nil {
		readings = append(readings, plain)
	}
	for _, reading := range readings {
		readings = append(readings, strings.TrimSpace(strings.ReplaceAll(reading, "+", " ")))
	}
	// What is left of "C++" is no secret.
	return slices.DeleteFunc(distinct(readings...), func(reading string) bool { return reading != text && TooShort(reading) || reading == "" })
}

// split notes the parts into which a URL breaks the secret.
func (k *known) split(text string) {
	if !strings.ContainsAny(text, "&#=") {
		return
	}
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == '&' || r == '#' || r == '=' })
	if sent, _, cut := strings.Cut(text, "#"); cut && strings.TrimSpace(sent) != "" && !TooShort(sent) {
		k.sent, parts = spelled(sent), append(parts, sent)
	}
	for _, part := range parts {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		k.parts = append(k.parts, asDecoded(part)...)
		// "Password" of "Password#1" is also a label on the page, so a mere word is masked only in a URL.
		if len(part) >= telling && strings.ContainsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' }) {
			whole := spelled(part)
			k.forms, k.escaped = append(k.forms, whole.forms...), append(k.escaped, whole.escaped...)
		}
	}
}

// findSent adds the places where a URL ends in what a request carries of the secret.
func (k *known) findSent(s string, spans []span) []span {
	if k.sent == nil {
		return spans
	}
	for _, found := range k.sent.find(s, nil) {
		before := s[max(found.start-2048, 0):found.start]
		before = before[strings.LastIndexAny(before, " \t\r\n\"<>")+1:]
		ends := found.end == len(s) || strings.IndexByte(" \t\r\n\"'<>\\),:;", s[found.end]) >= 0
		if ends && (strings.Contains(before, "?") || strings.Contains(before, "/") && found.end-found.start >= telling) {
			spans = append(spans, found)
		}
	}
	return spans
}

// holdsPart reports whether the name or value of a parameter is a part of a secret, or begins or ends with one.
func (r *Redactor) holdsPart(text string) bool {
	text = strings.TrimSpace(text)
	for k := range r.all {
		if slices.ContainsFunc(k.parts, func(part string) bool {
			return text == part || len(part) >= minLength && (strings.HasPrefix(text, part) || strings.HasSuffix(text, part))
		}) {
			return true
		}
	}
	return false
}
