package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/sys/atomicfile"
	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
)

// saving is how the last request to save went.
type saving struct {
	Attempt int      `json:"attempt"`
	State   string   `json:"state"` // "replaying", "failed" if the replay did, "refused" or "saved"
	Message string   `json:"message,omitempty"`
	Path    string   `json:"path,omitempty"`
	Secrets []string `json:"secrets,omitempty"` // the variables that other runs will need
}

// revisedFile is a file as it is to be written.
type revisedFile struct {
	path string
	old  *string // nil if there must be no such file
	text string
	// draft is the scenario as that text has it.
	draft *draft
}

// save replays the open draft and writes it: in its place or, given a path and a name, as a new scenario. With c.On there is no replay.
func (s *studio) save(ctx context.Context, c command) error {
	d, err := s.openDraft()
	if err != nil {
		return err
	}
	outcome := &saving{State: "replaying"}
	defer s.change(func() {
		if s.saving = outcome; outcome != nil {
			s.serial++
			outcome.Attempt = s.serial
		}
	})
	var revised revisedFile
	s.change(func() {
		s.saving = outcome
		revised, err = s.revise(d, c)
	})
	if err == nil && !c.On {
		if failure := s.replay(ctx, d, revised.draft); ctx.Err() != nil {
			outcome = nil
			return nil
		} else if failure != "" {
			outcome = &saving{State: "failed", Message: failure}
			return nil
		}
	}
	if err == nil {
		err = revised.write()
	}
	if err != nil {
		outcome = &saving{State: "refused", Message: err.Error()}
		return nil
	}
	outcome = &saving{State: "saved", Path: revised.path}
	s.saved(d, revised, outcome)
	return nil
}

func errChanged(path string) error {
	return fmt.Errorf("%s has changed on disk, so nothing was written. Your steps are kept: save them as a new scenario, or discard them to see the file as it is now", path)
}

// revise needs the lock.
func (s *studio) revise(d *draft, c command) (r revisedFile, err error) {
	switch {
	case d.readOnly != nil:
		return r, d.readOnly
	case !slices.ContainsFunc(d.steps, func(st *step) bool { return !st.Background }):
		return r, errors.New("the scenario has no steps; record or add some")
	case c.Path != "" || d.isNew:
		return s.reviseAsNew(d, strings.TrimSpace(c.Path), strings.Join(strings.Fields(c.Text), " "))
	case d.hasChangedOnDisk():
		return r, errChanged(d.path)
	}
	return revisedFile{d.path, new(d.file.String()), d.text(), d}, nil
}

func (s *studio) reviseAsNew(d *draft, path, name string) (r revisedFile, err error) {
	if name == "" {
		return r, errors.New("give the scenario a name")
	}
	if r.path, err = s.savePath(path); err != nil {
		return r, err
	}
	title := strings.NewReplacer("_", " ", "-", " ").Replace(strings.TrimSuffix(filepath.Base(r.path), filepath.Ext(r.path)))
	initial, size := utf8.DecodeRuneInString(title)
	text := "Feature: " + string(unicode.ToUpper(initial)) + title[size:] + "\n"
	if data, err := os.ReadFile(r.path); err == nil {
		text, r.old = string(data), new(string(data))
	} else if !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	file, err := saveflow.Edit(text)
	if err != nil {
		return r, fmt.Errorf("%s: %w", r.path, err)
	}
	var written []saveflow.Step
	for _, st := range d.steps {
		if !st.Background || r.path != d.path {
			written = append(written, saveflow.Step{Text: saveflow.Text(st.parsed), Part: st.Part})
		}
	}
	added := &draft{id: scenarioID(r.path, name), name: name, path: r.path}
	r.text, added.heading = file.Add(name, d.flow.Tags, written)
	if err := added.take(r.text); err != nil || len(added.original) < len(written) {
		return r, fmt.Errorf("%s has a fault that hides the new scenario; mend the file, or name another", r.path)
	}
	if added.flow.Name != name || s.suite.find(added.id) != nil {
		return r, fmt.Errorf("%s has a scenario named %q; give another name", r.path, name)
	}
	for _, written := range added.original {
		added.steps = append(added.steps, s.newStep(written))
	}
	added.bind()
	r.draft = added
	return r, nil
}

// folder is where new features go. It needs the lock.
func (s *studio) folder() string {
	path := selectedLines.ReplaceAllString(s.paths[0], "")
	if extension := filepath.Ext(path); isFeature(path) || extension == ".json" {
		path = filepath.Dir(path)
	}
	return shortName(path)
}

// savePath allows what lies below the working folder or a folder that is shown.
func (s *studio) savePath(path string) (string, error) {
	if !isFeature(path) || filepath.Base(path)[0] == '.' {
		return "", fmt.Errorf("name a file that ends in .feature, such as %s", filepath.Join(s.folder(), "cart.feature"))
	}
	whole, _ := filepath.Abs(path) // without a working folder, nothing is below it
	for _, root := range append([]string{".", s.folder()}, s.paths...) {
		root, _ = filepath.Abs(root)
		if below, err := filepath.Rel(root, whole); err == nil && filepath.IsLocal(below) && !strings.Contains(filepath.ToSlash(below), "/.") && (below == "." || below[0] != '.') {
			return shortName(path), nil
		}
	}
	return "", fmt.Errorf("%s is hidden or lies outside the project; name a file below %s", path, s.folder())
}

// replay runs a scenario as it is to be saved, in a browser context of its own. It says why that did not pass.
func (s *studio) replay(ctx context.Context, shown, d *draft) (failure string) {
	defer s.busy(replaying)()
	var flow flows.Flow
	s.read(func() { flow = d.flow })
	job, err := s.jobOf(flow)
	if err == nil {
		err = s.engine.Preflight([]engine.Job{job})
	}
	if err != nil {
		return err.Error()
	}
	o := &observer{Observer: unrecorded{}, studio: s, film: s.stage.newFilm(shown)}
	s.change(func() {
		shown.forgetOutcomes()
		o.steps = stepsByNode(job.Flow, d)
		// The steps light up where the user sees them. A background that only one of the two has comes first.
		for id, st := range o.steps {
			if at := slices.Index(d.steps, st) + len(shown.steps) - len(d.steps); at >= 0 {
				o.steps[id] = shown.steps[at]
			}
		}
	})
	if s.live != nil {
		s.stage.swap(s.live.observer.film, nil)
	}
	run := s.draftRun(job, o)
	defer endDraftRun(run)
	result := run.All(ctx, []engine.Job{job})[0]
	s.change(func() { shown.verdict = verdictView{result.Status, result.Message} })
	if result.Status == flows.Passed {
		return ""
	}
	return cmp.Or(result.Message, "the scenario is "+string(result.Status))
}

// write never replaces what it has not read.
func (r revisedFile) write() error {
	path, mode := r.path, fs.FileMode(0o644)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	now, err := os.ReadFile(path)
	if r.old == nil && !errors.Is(err, fs.ErrNotExist) || r.old != nil && (err != nil || string(now) != *r.old) {
		return errChanged(r.path)
	}
	return atomicfile.Write(path, []byte(r.text), mode)
}

// saved makes the draft that of the scenario which is now on the disk. Its page stays alive if its steps are the same.
func (s *studio) saved(d *draft, r revisedFile, outcome *saving) {
	same := false
	if s.read(func() { same = len(r.draft.steps) == len(d.steps) }); !same && s.live != nil && s.live.draft == d {
		s.closeSession()
	}
	s.change(func() {
		outcome.Secrets = s.noteSaved(r.text)
		if _, features, _ := stampOf(s.paths); !slices.ContainsFunc(features, func(path string) bool { return shortName(path) == r.path }) {
			s.paths = append(slices.Clone(s.paths), r.path)
		}
		s.forget(d)
		if r.draft != d {
			for i, st := range r.draft.steps {
				if at := i + len(d.steps) - len(r.draft.steps); at >= 0 {
					st.outcome = d.steps[at].outcome
				}
			}
			r.draft.verdict, r.draft.next = d.verdict, min(d.next, len(r.draft.steps))
			*d = *r.draft
		}
		if s.drafts[d.id], s.open, d.dirty, d.stale = d, d, false, false; s.live != nil {
			s.live.recording, s.live.proposals = false, nil
		}
	})
	s.readDisk()
	s.change(func() {
		s.adopt(s.suite) // the file may have been read while the draft still counted as unsaved
		s.followSave(r)
	})
}

// followSave keeps the file's other unsaved scenarios from being held up by a change that was made here. It needs the lock.
func (s *studio) followSave(r revisedFile) {
	for id, d := range s.drafts {
		if sc := s.suite.find(id); sc != nil && d.stale && d.path == r.path && r.old != nil && d.file.String() == *r.old {
			if newer := s.draftOf(sc); newer.file != nil && newer.file.String() == r.text {
				d.moveTo(newer)
			}
		}
	}
}
