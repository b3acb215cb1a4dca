package redact

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASecretThatAURLTakesApart(t *testing.T) {
	for _, tc := range []struct{ secret, text, want string }{
		{"plum-Otter#4417", "GET /?phrase=plum-Otter returned 404", "GET /?phrase=[redacted] returned 404"},
		{"plum-Otter#4417", "the server got plum-Otter", "the server got [redacted]"},
		{"pear+Heron+8823", "got pear Heron 8823", "got [redacted]"},
		{"50%41-Otter", "got 50A-Otter", "got [redacted]"},
		{"ab&cd é#ef", "http://a.test/?q=ab&cd%20%C3%A9", "http://a.test/?q=[redacted]"},
		{"Password#1", `fill "Password"; GET /?q=Password`, `fill "Password"; GET /?q=[redacted]`},
		{"shop#12345", "GET /shop", "GET /shop"},
		{"C+++", "Plan C", "Plan C"},
	} {
		assert.Equal(t, tc.want, knowing(tc.secret).String(tc.text), tc.secret)
	}

	path := filepath.Join(t.TempDir(), "a.har")
	require.NoError(t, os.WriteFile(path, []byte(`{"queryString":[{"name":"q","value":"fig"},{"name":"Otter x","value":"7"},{"name":"page","value":"2"}]}`), 0o600))
	require.NoError(t, knowing("fig&Otter+x=7").HAR(path))
	cleaned, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.JSONEq(t, `{"queryString":[{"name":"q","value":"[redacted]"},{"name":"[redacted]","value":"[redacted]"},{"name":"page","value":"2"}]}`, string(cleaned))
}

func TestASecretAsScriptsEncodeIt(t *testing.T) {
	r, btoa := knowing("café Otter(9)"), func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	for _, form := range []string{btoa("caf\xe9 Otter(9)"), btoa("caf%C3%A9%20Otter(9)"), "caf%E9%20Otter%289%29", "caf\xe9 Otter(9)"} {
		assert.Equal(t, Mask, r.String(form), form)
	}
	assert.True(t, r.Holds(btoa("ann:caf\xe9 Otter(9)")))
	assert.Equal(t, Mask, knowing("ключ-77").String("%u043A%u043B%u044E%u0447-77"))
}

func TestASecretAsPagesAndServersRewriteIt(t *testing.T) {
	for _, c := range []struct{ why, secret, shown string }{
		{"a page's text is read with its accents composed", "cafe\u0301-Otter", "caf\u00e9-Otter"},
		{"a file's name has them apart", "caf\u00e9-Otter", "cafe\u0301-Otter"},
		{"nor has that text what is not drawn", "plum\u00adOtter\u200b7", "plumOtter7"},
		{"toUpperCase", "Straße-Otter", "STRASSE-OTTER"},
		{"UTF-8 in a header", "café€Otter", "caf\u00c3\u00a9\u00e2\u0082\u00acOtter"},
		{"UTF-8 in a page with no character set", "café€Otter", "cafÃ©â‚¬Otter"},
		{"escape", "plum🔑Otter", "plum%uD83D%uDD11Otter"},
		{"a URL's path", `plum\Otter`, "plum/Otter"},
		{"a URL has no line breaks", "plum\nOtter", "plumOtter"},
		{"a query in which only some escapes are valid", "plum%41%zzOtter", "plumA%zzOtter"},
		{"a query with a byte that is no UTF-8", "plum%e9Otter", "plum\ufffdOtter"},
		{"SQL", "plum'Otter", "plum''Otter"},
		{"CSV", `plum"Otter`, `plum""Otter`},
		{"a shell command", "plum'Otter", `plum'\''Otter`},
		{"base64 of JSON", `plum"Otter\7`, base64.StdEncoding.EncodeToString([]byte(`plum\"Otter\\7`))},
	} {
		assert.Equal(t, "a "+Mask+" b", knowing(c.secret).String("a "+c.shown+" b"), c.why)
	}
	assert.Equal(t, `"`+Mask+`"`, knowing(`"plum"`).String(`""plum""`), "quotes around it stay")
}

func TestWriterMasksWhereverAWriteEnds(t *testing.T) {
	r := knowing(plum, "first line\nsecond line")
	text := "a " + plum + "\nb first line\nsecond line\n-----BEGIN " + "PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\nc " + plum
	for cut := range len(text) {
		var out strings.Builder
		w := r.Writer(&out)
		_, _ = w.Write([]byte(text[:cut]))
		_, _ = w.Write([]byte(text[cut:]))
		require.Equal(t, "a [redacted]\nb [redacted]\n[redacted]\n", out.String(), cut)
		w.Flush()
		require.True(t, strings.HasSuffix(out.String(), "\nc [redacted]"), cut)
	}

	var out strings.Builder
	w := r.Writer(&out)
	_, _ = w.Write([]byte("xxxx" + strings.Repeat("x", maxHeld/2) + plum + strings.Repeat("x", maxHeld/2-7)))
	assert.NotEmpty(t, out.String(), "an endless line is not held for ever")
	w.Flush()
	assert.Equal(t, Mask, strings.Trim(out.String(), "x"))
}
