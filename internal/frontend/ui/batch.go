package ui

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/verdict"
	"github.com/verifyflow/verifyflow/internal/workflow/recording"
)

// runMany runs scenarios as they are on the disk, as the command would. The run is stored, and counts.
func (s *studio) runMany(ctx context.Context, c command) error {
	s.closeSession()
	defer s.busy(batch)()
	s.readDisk()
	jobs, drafts := s.enlist(c.Scenarios)
	unrun := ""
	if count := len(c.Scenarios) - len(jobs); count > 0 {
		unrun = fmt.Sprintf("%d could not start. ", count)
	}
	if len(jobs) == 0 {
		s.change(func() { s.summary = unrun })
		return nil
	}
	run := s.engine.NewRun(engine.RunOptions{Kind: "run", Name: "ui", Out: s.engine.Config.Out, Observe: func(x *engine.Execution, window *browser.Options) engine.Observer {
		o := &observer{Observer: recording.Start(x, window), studio: s, x: x}
		if d := drafts[x.Job.Flow]; d != nil {
			if video := s.engine.Config.Video; (video == "" || video == "off") && x.Job.Reviewer == nil { // a tab has one screencast
				o.film = s.stage.newFilm(d)
			}
			s.change(func() {
				d.forgetOutcomes()
				o.steps, d.verdict.Status = stepsByNode(x.Job.Flow, d), underWay
			})
		}
		return o
	}})
	run.Each(ctx, jobs, func(job engine.Job, do func() flows.FlowResult) {
		result := do()
		s.change(func() { drafts[job.Flow].verdict = verdictView{result.Status, result.Message} })
	})
	result, err := run.End()
	s.change(func() {
		s.summary, s.report = unrun+report.Summary(result), filepath.Join(run.Dir(), report.HTMLFile)
		for _, job := range jobs {
			if sc := s.suite.find(scenarioID(job.Suite, job.Name)); sc != nil {
				sc.status = drafts[job.Flow].verdict.Status
				if s.open == nil && ctx.Err() == nil && verdict.Bad(sc.status) { // the first failure is what the user looks at next
					s.open = s.drafts[sc.id]
				}
			}
		}
	})
	return err
}

// enlist gives the jobs of the scenarios that can run, with the drafts that are to show them. It says why the others cannot.
func (s *studio) enlist(ids []string) (jobs []engine.Job, drafts map[*graph.Flow]*draft) {
	drafts = map[*graph.Flow]*draft{}
	s.change(func() {
		s.summary, s.report = "", ""
		for _, sc := range s.suite.scenarios {
			if !slices.Contains(ids, sc.id) {
				continue
			}
			d := s.drafts[sc.id]
			if d == nil {
				d = s.draftOf(sc)
				s.drafts[sc.id] = d
			} else if d.dirty { // its steps are not those that run
				d = s.draftOf(sc)
			}
			d.forgetOutcomes()
			if err := cmp.Or(s.suite.problemsOf(sc.file()).Err(), s.engine.Preflight([]engine.Job{sc.job})); err != nil {
				sc.status, d.verdict = flows.Error, verdictView{flows.Error, err.Error()}
				continue
			}
			sc.status, jobs, drafts[sc.job.Flow] = "", append(jobs, sc.job), d
		}
	})
	return jobs, drafts
}
