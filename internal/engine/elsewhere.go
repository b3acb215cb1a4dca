package engine

import (
	"net/netip"
	"net/url"
	"strings"
)

// Elsewhere says whether the revision is the working tree's while jobs open only other
// machines, such as a staging site. What they find there is no evidence for the tree.
func (e *Engine) Elsewhere(jobs []Job) bool {
	if !e.revisionIsTree() {
		return false
	}
	for _, job := range jobs {
		for i, node := range job.Flow.Nodes {
			// A project's step, or a flow that starts on no URL, may open the app.
			if node.Own != nil || (i == 0 || node.Step.URL != "") && !e.isRemote(node.Step.URL) {
				return false
			}
		}
	}
	return len(jobs) > 0
}

func (e *Engine) isRemote(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || !IsWholeURL(address) {
		return false
	}
	host := strings.ToLower(parsed.Hostname())
	if app, err := url.Parse(e.Config.URL); err == nil && strings.EqualFold(app.Hostname(), host) {
		return false
	}
	ip, _ := netip.ParseAddr(host) // a name is no loopback address
	return !ip.IsLoopback() && !strings.HasSuffix("."+host, ".localhost")
}
