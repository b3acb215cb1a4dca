package mcpserver

import (
	"slices"

	"github.com/verifyflow/verifyflow/flows"
)

// The replies of a brief session say each thing once. A program that reads their fields gets them all by default.

// shorten takes out of a reply what the agent knows already, if the session is brief.
func (s *session) shorten(reply *actReply) {
	if !s.brief {
		return
	}
	if s.toldPage != nil {
		reply.SessionID = ""
	}
	for i, step := range reply.Steps {
		if step.Page != nil && reply.Page != nil && step.Page.URL == reply.Page.URL {
			reply.Steps[i].Page = nil
		}
	}
	reply.Evidence = slices.DeleteFunc(reply.Evidence, func(e flows.Evidence) bool {
		page := reply.Page
		return s.toldPage == nil && page != nil && e.Kind == flows.EvidenceRequest && e.URL == page.URL && e.Status == page.Status
	})
	s.dropToldAssets(reply)
	for _, list := range [][]flows.Evidence{reply.Errors, reply.Evidence} {
		for i := range list {
			if e := &list[i]; e.Method != "" && e.Message != "" { // the message names the request
				e.Level, e.Method, e.URL, e.Status, e.HandlerMS = "", "", "", 0, 0
			}
		}
	}
	reply.Page = s.untold(reply.Page)
}

// dropToldAssets only counts a font or the like that fails again, as it does on every page of a site.
func (s *session) dropToldAssets(reply *actReply) {
	reply.Errors = slices.DeleteFunc(reply.Errors, func(e flows.Evidence) bool {
		if !slices.Contains([]string{"font", "image", "media", "script", "stylesheet"}, e.Level) {
			return false
		}
		told := s.toldLost[e.Message]
		s.toldLost[e.Message], reply.ErrorsAgain = true, reply.ErrorsAgain+count(told)
		return told
	})
}

// shortenSnapshot leaves a phrase to stand for its target, and an outline for the text of a whole page.
func (s *session) shortenSnapshot(reply *snapshotReply, whole bool) {
	if !s.brief {
		return
	}
	for i := range reply.Targets {
		reply.Targets[i].Target = flows.Target{}
	}
	if reply.Page = s.untold(reply.Page); whole {
		reply.Text = ""
	}
}

// untold gives a page, unless the last reply that told of one said the same.
func (s *session) untold(page *flows.PageInfo) *flows.PageInfo {
	if page == nil {
		return nil
	}
	if page.LoadMS = 0; s.toldPage != nil && *s.toldPage == *page {
		return nil
	}
	s.toldPage = page
	return page
}
