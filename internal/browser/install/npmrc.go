package install

import (
	"cmp"
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/verifyflow/verifyflow/internal/sys/revision"
)

// npmrc holds npm's settings by name, for a download that npm does not make.
type npmrc map[string]string

var npmVariable = regexp.MustCompile(`\$\{([^${}?]+)\??\}`)

// readNPMRC reads the user's .npmrc, and over it the project's.
func readNPMRC() npmrc {
	home, _ := os.UserHomeDir() // with none, there is no such file
	users, _ := os.ReadFile(cmp.Or(os.Getenv("npm_config_userconfig"), os.Getenv("NPM_CONFIG_USERCONFIG"), filepath.Join(home, ".npmrc")))
	settings := npmrc{}
	for _, text := range [][]byte{users, projectNPMRC()} {
		for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
			if name, value, found := strings.Cut(line, "="); found {
				settings[npmValue(name)] = npmValue(value)
			}
		}
	}
	return settings
}

// npmValue takes off quotes or a comment, and fills in each ${VARIABLE}.
func npmValue(text string) string {
	text = strings.TrimSpace(text)
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.ContainsAny(text[:1], `"'`) {
		text = text[1:last]
	} else if comment := strings.IndexAny(text, ";#"); comment >= 0 {
		text = strings.TrimSpace(text[:comment])
	}
	return npmVariable.ReplaceAllStringFunc(text, func(use string) string { return os.Getenv(npmVariable.FindStringSubmatch(use)[1]) })
}

// authorization gives the header for the longest part of an address that has credentials, or "".
func (s npmrc) authorization(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	for end := len(rest); end > 0; end = strings.LastIndex(rest[:end], "/") {
		setting := func(name string) string { return cmp.Or(s["//"+rest[:end]+"/:"+name], s["//"+rest[:end]+":"+name]) }
		password, _ := base64.StdEncoding.DecodeString(setting("_password")) // the registry refuses a damaged one
		switch token, pair, user := setting("_authToken"), setting("_auth"), setting("username"); {
		case token != "":
			return "Bearer " + token
		case pair != "":
			return "Basic " + pair
		case user != "":
			return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+string(password)))
		}
	}
	return ""
}

// projectNPMRC is the nearest .npmrc from the working folder up to its repository's root, or nil.
func projectNPMRC() []byte {
	dir, _ := os.Getwd()
	for root := revision.Root("."); ; dir = filepath.Dir(dir) {
		if settings, err := os.ReadFile(filepath.Join(dir, ".npmrc")); err == nil {
			return settings
		}
		if resolved, err := filepath.EvalSymlinks(dir); err != nil || resolved == root || dir == filepath.Dir(dir) {
			return nil
		}
	}
}
