package install

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// defaultRegistry serves machines that have neither npm nor a registry variable.
const defaultRegistry = "https://registry.npmjs.org"

// A pin names one npm archive.
type pin struct{ name, version, integrity string }

var axePin = pin{
	"axe-core", "4.14.1",
	"sha512-FHfa+lmNjQZfJz1q8wKqIDwC6DExcHt/pkjNQb09a3NPjCKg2rhu5qb2S4r76ASyFNNtuFooJpZe37OgudVGtQ==",
}

var (
	packageName    = regexp.MustCompile(`^(@\w[\w.-]*/)?\w[\w.-]*$`)
	packageVersion = regexp.MustCompile(`^\d+\.\d+\.\d+[\w.+-]*$`)
)

// NPMPackage returns the folder that holds a package's files (its package.json at the top), fetching it if need be.
// Integrity is npm's "sha512-…" checksum of the archive. Dependencies are not fetched and no script is run.
func NPMPackage(ctx context.Context, o Options, name, version, integrity string) (string, error) {
	p := pin{name, version, integrity}
	if !packageName.MatchString(name) || !packageVersion.MatchString(version) {
		return "", fmt.Errorf("%q is not an npm package at an exact version", p)
	}
	if !strings.HasPrefix(integrity, "sha512-") {
		return "", fmt.Errorf("%s needs a sha512 checksum; see: npm view %[1]s dist.integrity", p)
	}
	dir, err := p.dir(o, "")
	if err != nil {
		return "", err
	}
	if err := ensureFolder(ctx, o, dir, p.String(), func(stage string) error { return p.unpack(ctx, o, stage) }); err != nil {
		return "", err
	}
	return dir, nil
}

// Axe returns the path of axe.min.js, fetching it if need be.
func Axe(ctx context.Context, o Options) (string, error) {
	dir, err := NPMPackage(ctx, o, axePin.name, axePin.version, axePin.integrity)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "axe.min.js"), nil
}

func (p pin) String() string { return p.name + "@" + p.version }

// dir is named for all that decides its contents, changes included, so that releases can share a cache.
func (p pin) dir(o Options, changes string) (string, error) {
	cache, err := o.cacheDir()
	sum := sha256.Sum256([]byte(p.integrity + changes))
	return filepath.Join(cache, fmt.Sprintf("%s-%s-%x", strings.ReplaceAll(p.name, "/", "+"), p.version, sum[:4])), err
}

func (p pin) unpack(ctx context.Context, o Options, dir string) error {
	archive, err := p.fetch(ctx, o)
	if errors.Is(err, errSignIn) {
		return fmt.Errorf("download %s: %w; sign in to the registry with npm login, or put its _authToken into .npmrc", p, err)
	}
	if err != nil {
		return fmt.Errorf("download %s: %w; check the network, or name a mirror in npm_config_registry", p, err)
	}
	sum := sha512.Sum512(archive)
	if got := "sha512-" + base64.StdEncoding.EncodeToString(sum[:]); got != p.integrity {
		return fmt.Errorf("%s has the checksum %s, not the pinned %s; check the npm registry in use", p, got, p.integrity)
	}
	err = eachTarFile(archive, func(name string, mode fs.FileMode, content io.Reader) error {
		return writeFile(filepath.Join(dir, name), mode, content)
	})
	if err != nil {
		return fmt.Errorf("unpack %s: %w", p, err)
	}
	return nil
}

// fetch prefers a registry named in the environment, then npm, which knows the user's mirrors and
// sign-ins. Failing that, it tries the registry in .npmrc and then the public one.
func (p pin) fetch(ctx context.Context, o Options) ([]byte, error) {
	settings := readNPMRC()
	for _, variable := range []string{"PLAYWRIGHT_GO_NPM_REGISTRY", "npm_config_registry", "NPM_CONFIG_REGISTRY"} {
		if registry := os.Getenv(variable); registry != "" {
			return p.fetchFrom(ctx, registry, settings)
		}
	}
	if npm, err := exec.LookPath("npm"); err == nil {
		archive, err := p.pack(ctx, npm)
		if err == nil {
			return archive, nil
		}
		o.logf("Downloading without npm, which failed: %v", err)
	}
	url := p.url(cmp.Or(settings["registry"], defaultRegistry))
	archive, err := downloadAs(ctx, url, settings.authorization(url))
	if public := p.url(defaultRegistry); err != nil && url != public {
		if archive, publicErr := download(ctx, public); publicErr == nil {
			return archive, nil
		}
	}
	return archive, err
}

// fetchFrom leaves a registry that refuses the credentials in .npmrc to npm, which has more ways to sign in.
func (p pin) fetchFrom(ctx context.Context, registry string, settings npmrc) ([]byte, error) {
	archive, err := downloadAs(ctx, p.url(registry), settings.authorization(p.url(registry)))
	npm, missing := exec.LookPath("npm")
	if !errors.Is(err, errSignIn) || missing != nil {
		return archive, err
	}
	archive, npmErr := p.pack(ctx, npm, "npm_config_registry="+registry, "NPM_CONFIG_REGISTRY="+registry)
	if npmErr != nil {
		return nil, fmt.Errorf("%w, and npm failed too: %w", err, npmErr)
	}
	return archive, nil
}

func (p pin) url(registry string) string {
	return fmt.Sprintf("%s/%s/-/%s-%s.tgz", strings.TrimRight(registry, "/"), p.name, path.Base(p.name), p.version)
}

// pack runs npm in a folder of its own, which has the project's settings and nothing else of it.
func (p pin) pack(ctx context.Context, npm string, env ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "verifyflow-npm-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, content := range map[string][]byte{"package.json": []byte("{}"), ".npmrc": projectNPMRC()} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, npm, "pack", "--ignore-scripts", "--loglevel=error", "--fetch-retries=0", p.String())
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), env...), time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(output))
	}
	name := strings.NewReplacer("@", "", "/", "-").Replace(p.name)
	return os.ReadFile(filepath.Join(dir, name+"-"+p.version+".tgz"))
}
