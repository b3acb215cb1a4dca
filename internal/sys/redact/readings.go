package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// asWritten gives a text in either case, with its accents composed or not, and as its bytes show in the wrong character set.
func asWritten(text string) []string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return distinct(text, strings.ToLower(text), strings.ToUpper(text))
	}
	var all []string
	for _, form := range distinct(text, norm.NFC.String(text), norm.NFD.String(text)) {
		// Scripts and style sheets map "ß" to "SS", which strings does not.
		all = append(all, form, strings.ToLower(form), strings.ToUpper(form), cases.Lower(language.Und).String(form), cases.Upper(language.Und).String(form))
	}
	return distinct(append(all, misread(text, charmap.ISO8859_1), misread(text, charmap.Windows1252))...)
}

// misread decodes UTF-8 as a browser does a header, or a page that names no character set.
func misread(text string, set *charmap.Charmap) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		r := set.DecodeByte(c)
		if r == utf8.RuneError {
			r = rune(c)
		}
		b.WriteRune(r)
	}
	return b.String()
}

// isUndrawn reports whether the text of a page, as it is read, may lack r.
func isUndrawn(r rune) bool { return unicode.In(r, unicode.Cf, unicode.Variation_Selector) }
