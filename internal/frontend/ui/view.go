package ui

import (
	"cmp"
	"slices"

	"github.com/verifyflow/verifyflow/flows"
)

// suiteView is the list of scenarios. page/types.d.ts describes the views to the page's scripts.
type suiteView struct {
	Files   []fileView `json:"files"`
	Folder  string     `json:"folder"`
	Summary string     `json:"summary,omitempty"`
	Report  string     `json:"report,omitempty"`
}

type fileView struct {
	Path      string         `json:"path"` // "" for the scenarios that are in no file
	Title     string         `json:"title"`
	Problems  []string       `json:"problems,omitempty"`
	Scenarios []scenarioView `json:"scenarios,omitempty"`
}

type scenarioView struct {
	ID      string       `json:"id"`
	Name    string       `json:"name"`
	Tags    []string     `json:"tags,omitempty"`
	Status  flows.Status `json:"status,omitempty"`
	Unsaved bool         `json:"unsaved,omitempty"`
}

// studioView is all else.
type studioView struct {
	App       string     `json:"app,omitempty"`
	AppDown   bool       `json:"appDown,omitempty"`
	Activity  string     `json:"activity,omitempty"`
	Notice    string     `json:"notice,omitempty"`
	Draft     *draftView `json:"draft,omitempty"`
	Page      *pageView  `json:"page,omitempty"`
	Proposals []string   `json:"proposals,omitempty"`
	Question  *question  `json:"question,omitempty"`
	Tried     *stepView  `json:"tried,omitempty"`
	Saving    *saving    `json:"saving,omitempty"`
}

type draftView struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	Path      string      `json:"path"`
	Line      int         `json:"line"`
	Steps     []stepView  `json:"steps"`
	Next      int         `json:"next"`
	Verdict   verdictView `json:"verdict"`
	IsNew     bool        `json:"isNew,omitempty"`
	Unsaved   bool        `json:"unsaved,omitempty"`
	Stale     bool        `json:"stale,omitempty"`
	ReadOnly  bool        `json:"readOnly,omitempty"`
	Live      bool        `json:"live,omitempty"`
	Recording bool        `json:"recording,omitempty"`
}

type verdictView struct {
	Status  flows.Status `json:"status,omitempty"`
	Message string       `json:"message,omitempty"`
}

type stepView struct {
	ID         int    `json:"id"`
	Keyword    string `json:"keyword"`
	Text       string `json:"text"`
	Background bool   `json:"background,omitempty"`
	Breakpoint bool   `json:"breakpoint,omitempty"`
	outcome
}

type pageView struct {
	URL      string         `json:"url"`
	Viewport flows.Viewport `json:"viewport"`
	Tabs     int            `json:"tabs"`
	Tab      int            `json:"tab"`
	Of       string         `json:"of"` // the scenario's name
}

func (s *studio) views() (suiteView, studioView) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := studioView{
		App: s.engine.Redactor.String(s.engine.Config.URL), AppDown: s.appDown, Activity: s.activity, Notice: s.notice,
		Question: s.question, Saving: s.saving,
	}
	if page, of := s.stage.view(); page != nil && (of == s.open || s.activity == batch) {
		v.Page, page.Of = page, of.name
	}
	if d := s.open; d != nil {
		if v.Draft = d.view(); s.live != nil && s.live.draft == d {
			v.Draft.Live, v.Draft.Recording, v.Proposals = true, s.live.recording, s.live.proposals
		}
	}
	if s.tried != nil {
		v.Tried = new(s.tried.view(""))
	}
	return s.suiteView(), v
}

func (st *step) view(keyword string) stepView {
	return stepView{st.id, keyword, st.Text, st.Background, st.breakpoint, st.outcome}
}

func (d *draft) view() *draftView {
	v := &draftView{
		ID: d.id, Name: d.name, Path: d.path, Line: d.heading, Steps: []stepView{}, Next: d.next, Verdict: d.verdict,
		IsNew: d.isNew, Unsaved: d.dirty, Stale: d.stale, ReadOnly: d.readOnly != nil,
	}
	keywords := make([]string, len(d.steps))
	if d.file != nil {
		keywords = d.file.Keywords(d.written())
	}
	for i, st := range d.steps {
		v.Steps = append(v.Steps, st.view(keywords[i]))
	}
	return v
}

func (s *studio) suiteView() suiteView {
	v, places := suiteView{Files: []fileView{}, Folder: s.folder(), Summary: s.summary, Report: s.report}, map[string]int{}
	file := func(path, title string) *fileView {
		if _, listed := places[path]; !listed {
			places[path], v.Files = len(v.Files), append(v.Files, fileView{Path: path, Title: cmp.Or(title, path)})
		}
		return &v.Files[places[path]]
	}
	unfiled := slices.Clone(s.created)
	for id, d := range s.drafts {
		if d.stale && s.suite.find(id) == nil {
			unfiled = append(unfiled, d)
		}
	}
	slices.SortStableFunc(unfiled[len(s.created):], func(a, b *draft) int { return cmp.Compare(a.id, b.id) })
	for _, d := range unfiled {
		f := file("", "Not saved")
		f.Scenarios = append(f.Scenarios, scenarioView{ID: d.id, Name: d.name, Status: d.verdict.Status, Unsaved: true})
	}
	for _, sc := range s.suite.scenarios {
		listed := scenarioView{ID: sc.id, Name: sc.job.Name, Tags: sc.job.Flow.Labels, Status: sc.status}
		if d := s.drafts[sc.id]; d != nil {
			listed.Status, listed.Unsaved = cmp.Or(d.verdict.Status, sc.status), d.dirty
		}
		f := file(sc.file(), sc.job.Flow.Feature)
		f.Scenarios = append(f.Scenarios, listed)
	}
	for _, problem := range s.suite.problems {
		f := file(shortName(problem.At.File), "")
		f.Problems = append(f.Problems, problem.Error())
	}
	return v
}
