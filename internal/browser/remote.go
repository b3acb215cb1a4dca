package browser

import (
	"fmt"
	"net/url"
	"slices"
)

// CheckEndpoints refuses what cannot be the address of a remote browser. It
// does not repeat the address, which may hold a token.
func CheckEndpoints(endpoints []string) error {
	for i, endpoint := range endpoints {
		parsed, err := url.Parse(endpoint)
		if err != nil || parsed.Host == "" || !slices.Contains([]string{"ws", "wss", "http", "https"}, parsed.Scheme) {
			return fmt.Errorf("entry %d is no endpoint; give ws://host:port for a Playwright server, or http://host:port for CDP", i+1)
		}
	}
	return nil
}
