package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	maxDownload     = 256 << 20
	downloadTimeout = 10 * time.Minute
	downloadTries   = 3
)

var errSignIn = errors.New("it may need credentials")

// download fetches url, trying again after a broken connection or a server's error.
func download(ctx context.Context, url string) ([]byte, error) { return downloadAs(ctx, url, "") }

// downloadAs is download with an Authorization header, unless that is "".
func downloadAs(ctx context.Context, url, authorization string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, errors.New("the mirror's address is not a URL") // the cause would quote any password in it
	}
	if request.Close = true; authorization != "" && request.URL.User == nil {
		request.Header.Set("Authorization", authorization)
	}
	for try := 1; ; try++ {
		body, transient, err := downloadOnce(request)
		if !transient || try == downloadTries {
			return body, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Duration(try) * 200 * time.Millisecond):
		}
	}
}

func downloadOnce(request *http.Request) (body []byte, transient bool, err error) {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, true, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		return nil, false, fmt.Errorf("%s answered %s, so %w", request.URL.Redacted(), response.Status, errSignIn)
	}
	if response.StatusCode != http.StatusOK {
		return nil, response.StatusCode >= 500, fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	if len(body) > maxDownload {
		return nil, false, fmt.Errorf("%s is larger than %d MB", request.URL.Redacted(), maxDownload>>20)
	}
	return body, err != nil, err
}

// eachTarFile visits the regular files of a gzipped tar, named without the archive's top folder.
// Links are left out, as npm leaves them out, and a name that would leave the folder is an error.
func eachTarFile(archive []byte, visit func(name string, mode fs.FileMode, content io.Reader) error) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		_, name, _ := strings.Cut(header.Name, "/")
		if !filepath.IsLocal(header.Name) || !filepath.IsLocal(name) {
			return fmt.Errorf("the archive's entry %q lies outside its folder", header.Name)
		}
		if err := visit(name, header.FileInfo().Mode(), entries); err != nil {
			return err
		}
	}
}

// writeFile keeps only the executable bits of mode.
func writeFile(path string, mode fs.FileMode, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
