package install

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARegistryThatNeedsCredentials(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("npm is not installed")
	}
	archive, integrity := tarball(t, map[string]string{"package/package.json": `{"name": "kit", "version": "1.0.0"}`})
	registry(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer sesame":
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(r.URL.Path, ".tgz"):
			serving(archive)(w, r)
		default:
			_, _ = w.Write(packument("http://" + r.Host + "/kit/-/kit-1.0.0.tgz"))
		}
	})
	project := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(project, ".git"), 0o755))
	t.Chdir(project)
	t.Setenv("npm_config_cache", t.TempDir())
	t.Setenv("npm_config_userconfig", filepath.Join(t.TempDir(), "npmrc"))
	t.Setenv("npm_config_globalconfig", filepath.Join(t.TempDir(), "npmrc")) // which only npm reads
	t.Setenv("npm_config_update_notifier", "false")
	fetch := func() error {
		_, err := NPMPackage(t.Context(), Options{CacheDir: t.TempDir()}, "kit", "1.0.0", integrity)
		return err
	}
	assert.ErrorContains(t, fetch(), "npm login")

	token := strings.TrimPrefix(os.Getenv("npm_config_registry"), "http:") + ":_authToken=sesame\n"
	for _, file := range []string{os.Getenv("npm_config_userconfig"), filepath.Join(project, ".npmrc"), os.Getenv("npm_config_globalconfig")} {
		require.NoError(t, os.WriteFile(file, []byte(token), 0o600))
		assert.NoError(t, fetch(), file)
		require.NoError(t, os.Remove(file))
	}
}

func TestCredentialsAreReadWithoutNPM(t *testing.T) {
	archive, integrity := tarball(t, map[string]string{"package/package.json": "{}"})
	registry(t, func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); r.Header.Get("Authorization") == "Bearer sesame" || user == "ann" && password == "p@ss" {
			serving(archive)(w, r)
		} else {
			http.NotFound(w, r) // as some registries tell a stranger
		}
	})
	address, file := os.Getenv("npm_config_registry"), filepath.Join(t.TempDir(), "npmrc")
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	t.Setenv("TOKEN", "sesame")
	t.Setenv("npm_config_userconfig", file)
	fetch := func(settings string) error {
		host := strings.Trim(strings.TrimPrefix(address, "http:"), "/")
		require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(settings, "HOST", host)), 0o600))
		_, err := NPMPackage(t.Context(), Options{CacheDir: t.TempDir()}, "kit", "1.0.0", integrity)
		return err
	}
	for settings, accepted := range map[string]bool{
		"//HOST/:_authToken=sesame":                        true,
		"\ufeff//HOST:_authToken = ${TOKEN} ; ours\r\n":    true,
		`//HOST/:_auth="YW5uOnBAc3M="`:                     true,
		"//HOST/:username=ann\n//HOST/:_password=cEBzcw==": true,
		"# //HOST/:_authToken=sesame":                      false,
		"//HOST/other/:_authToken=sesame":                  false,
		"//HOST0/:_authToken=sesame":                       false,
	} {
		assert.Equal(t, accepted, fetch(settings) == nil, settings)
	}
	t.Setenv("npm_config_registry", "")
	assert.NoError(t, fetch("registry=http://HOST/\n//HOST/:_authToken=sesame"))
}

func packument(tarball string) []byte {
	address, _ := json.Marshal(tarball)
	return []byte(`{"name": "kit", "versions": {"1.0.0": {"name": "kit", "version": "1.0.0", "dist": {"tarball": ` + string(address) + `}}}}`)
}

func TestAnotherBindingIsToldWhatToPin(t *testing.T) {
	require.NoError(t, CheckBinding(driverPin.version))
	assert.ErrorContains(t, CheckBinding("9.0.0"), "go mod edit -replace="+bindingModule+"="+bindingModule+"@"+bindingVersion+" ")
	assert.Contains(t, read(t, "../../../go.mod"), bindingModule+" "+bindingVersion+"\n")
}
