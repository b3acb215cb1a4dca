package report

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Merge joins the runs of shards or packages into one in out, with copies of
// their evidence and a timings file. Each of dirs is a run's folder, or holds such folders at any depth.
//
// Nothing is written, and the result is zero, if a shard is missing or doubled or
// the runs saw different revisions. Shards belong together when their runs have
// the same Name, so a shard with no flows must still leave a result. When only
// writing fails, the result is returned beside the error.
func Merge(out string, dirs []string, o Options) (flows.Result, error) {
	parts, err := readParts(out, dirs)
	if err != nil {
		return flows.Result{}, err
	}
	if err := errors.Join(checkShards(parts), checkRevisions(parts)); err != nil {
		return flows.Result{}, err
	}
	Clear(out)
	whole := mergedHead(parts)
	var errs []error
	taken, shared := map[flowKey]bool{}, sharedSuites(parts)
	for i, p := range parts {
		missing, err := p.copyEvidence(out, fmt.Sprintf("part-%d", i+1))
		errs = append(errs, err)
		if len(missing) > 0 {
			whole.Warnings = append(whole.Warnings, fmt.Sprintf("%s lacks %d of its evidence files, such as %s", p.dir, len(missing), missing[0]))
		}
		whole.Flows = append(whole.Flows, p.renamed(taken, shared)...)
	}
	whole.Status, whole.LeftOut = verdict.OfRun(whole), stillLeftOut(parts)
	return whole, errors.Join(append(errs, Write(out, whole, o), writeTimings(out, parts))...)
}

// part is one of the runs to merge.
type part struct {
	flows.Result
	dir string
}

func readParts(out string, dirs []string) ([]part, error) {
	if len(dirs) == 0 {
		return nil, errors.New("nothing to merge; name the folders of the runs")
	}
	var parts []part
	seen := map[string]string{}
	for _, dir := range dirs {
		found, err := runFolders(dir, out)
		if err != nil {
			return nil, err
		}
		for _, folder := range found {
			r, err := Read(folder)
			if err != nil {
				return nil, err
			}
			id := fmt.Sprint(cmp.Or(r.RunID, absolute(folder)), r.Name, r.Shard, r.Started.UnixNano())
			if other, ok := seen[id]; ok {
				return nil, fmt.Errorf("%s is doubled: %s and %s are the same run; name each run once", shardName(r), other, folder)
			}
			seen[id] = folder
			parts = append(parts, part{r, folder})
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), len(a.Shard)-len(b.Shard), cmp.Compare(a.Shard, b.Shard), cmp.Compare(a.dir, b.dir))
	})
	return parts, nil
}

// runFolders finds the runs in dir, less an earlier merge in out.
func runFolders(dir, out string) ([]string, error) {
	var found []string
	outInfo, _ := os.Stat(out) // nil if it is yet to be made
	// The separator makes the walk follow dir if that is a link.
	err := filepath.WalkDir(dir+string(filepath.Separator), func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == ".verifyflow" && filepath.Clean(folder) != filepath.Clean(dir) {
			return fs.SkipDir // it holds the records of the same runs
		}
		if _, err := os.Stat(filepath.Join(folder, ResultFile)); err != nil {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}
		if info, err := entry.Info(); err != nil || !os.SameFile(info, outInfo) {
			found = append(found, filepath.Clean(folder))
			return fs.SkipDir
		}
		if r, err := Read(folder); err != nil || r.Kind != mergedKind {
			return fmt.Errorf("merging into %s would overwrite a run to be merged; choose another output folder", out)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot merge %s: %w", dir, err)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("cannot merge %s: there is no %s of a run in it or below it", dir, ResultFile)
	}
	return found, nil
}

const mergedKind = "merge"

func mergedHead(parts []part) flows.Result {
	whole := flows.Result{Format: flows.ResultFormat, Kind: mergedKind, Name: parts[0].Name, Folder: parts[0].Folder, Flows: []flows.FlowResult{}}
	var end time.Time
	var unknown bool
	ids := sha256.New()
	for _, p := range parts {
		fmt.Fprintln(ids, p.RunID)
		if p.Folder != whole.Folder {
			whole.Folder = ""
		}
		whole.Tests = append(whole.Tests, p.Tests...)
		if p.Name != whole.Name {
			whole.Name = ""
		}
		if p.Revision != "" {
			whole.Revision, whole.RevisionSource = p.Revision, p.RevisionSource
		} else if flows.StatusOf(p.Flows) != flows.Skipped {
			unknown = true
		}
		if !p.Started.IsZero() && (whole.Started.IsZero() || p.Started.Before(whole.Started)) {
			whole.Started = p.Started
		}
		if ended := p.Started.Add(time.Duration(p.DurationMS) * time.Millisecond); ended.After(end) {
			end = ended
		}
		// A run can be in error with no flow to show for it.
		if p.Interrupted || verdict.Bad(p.Status) && !verdict.Bad(flows.StatusOf(p.Flows)) {
			whole.Interrupted = true
			whole.Warnings = append(whole.Warnings, fmt.Sprintf("%s, in %s, did not reach its end", shardName(p.Result), p.dir))
		}
		for _, warning := range p.Warnings {
			if !slices.Contains(whole.Warnings, warning) {
				whole.Warnings = append(whole.Warnings, warning)
			}
		}
	}
	if unknown && whole.Revision != "" {
		whole.Warnings = append(whole.Warnings, "only some of the runs name revision "+whole.Revision+", so the whole names none")
		whole.Revision, whole.RevisionSource = "", ""
	}
	if len(parts) == 1 {
		whole.Verdict, whole.Summary = parts[0].Verdict, parts[0].Summary
	}
	whole.RunID = fmt.Sprintf("merge-%x", ids.Sum(nil)[:6])
	whole.DurationMS = end.Sub(whole.Started).Milliseconds()
	return whole
}

// stillLeftOut lists, once each, what some part left out and none has a result for.
func stillLeftOut(parts []part) (all []flows.LeftOut) {
	key := func(o flows.Origin, browser string) [4]string { return [4]string{o.File, o.Name, o.Test, browser} }
	known := map[[4]string]bool{}
	for _, p := range parts {
		for _, f := range p.Flows {
			if f.Origin != nil {
				known[key(*f.Origin, f.Browser)], known[key(*f.Origin, "")] = true, true
			}
		}
	}
	for _, p := range parts {
		for _, left := range p.LeftOut {
			if k := key(left.Origin, left.Browser); !known[k] {
				known[k], all = true, append(all, left)
			}
		}
	}
	return all
}

type flowKey struct{ suite, name string }

// sharedSuites picks the suites whose name stands in the runs of several packages.
func sharedSuites(parts []part) map[string]bool {
	shared, folders := map[string]bool{}, map[string]string{}
	for _, p := range parts {
		folder := FolderOf(p.Result, ".")
		for _, f := range p.Flows {
			folders[f.Suite] = cmp.Or(folders[f.Suite], folder)
			shared[f.Suite] = shared[f.Suite] || folders[f.Suite] != folder
		}
	}
	return shared
}

// renamed gives the part's flows under names that are not taken, and puts its folder before a shared suite.
func (p part) renamed(taken map[flowKey]bool, shared map[string]bool) []flows.FlowResult {
	qualified := func(suite string) string {
		if !shared[suite] || filepath.IsAbs(suite) {
			return suite
		}
		return path.Join(FolderOf(p.Result, "."), suite)
	}
	all, names := slices.Clone(p.Flows), map[flowKey]string{}
	for i, f := range p.Flows {
		all[i].Suite = qualified(f.Suite)
		all[i].Name = uniqueName(taken, all[i], p.Shard)
		names[flowKey{f.Suite, f.Name}] = all[i].Name
	}
	for i, f := range all {
		if setup := f.FailedSetup; setup != nil {
			all[i].FailedSetup = &flows.FlowName{Suite: qualified(setup.Suite), Name: cmp.Or(names[flowKey{setup.Suite, setup.Name}], setup.Name)}
		}
	}
	return all
}

// uniqueName tells apart a flow that several parts ran, such as a setup flow.
func uniqueName(taken map[flowKey]bool, f flows.FlowResult, shard string) string {
	name := f.Name
	if taken[flowKey{f.Suite, name}] && shard != "" {
		name = fmt.Sprintf("%s (shard %s)", f.Name, shard)
	}
	for n := 2; taken[flowKey{f.Suite, name}]; n++ {
		name = fmt.Sprintf("%s (%d)", f.Name, n)
	}
	taken[flowKey{f.Suite, name}] = true
	return name
}

// copyEvidence copies the files that the part names to out/prefix, and points its
// flows there. A file that is gone, or lies outside the part, is dropped and listed.
func (p part) copyEvidence(out, prefix string) (missing []string, err error) {
	root, err := os.OpenRoot(p.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	eachPath(p.Flows, func(name *string) {
		source, ok := openEvidence(root, *name)
		if !ok {
			missing, *name = append(missing, *name), ""
			return
		}
		defer source.Close()
		*name = path.Join(prefix, *name)
		target := filepath.Join(out, filepath.FromSlash(*name))
		if failed := create(target, source); failed != nil {
			*name, err = "", cmp.Or(err, writeError(target, failed))
		}
	})
	return missing, err
}

// openEvidence opens a plain file below root; no link can lead out of it.
func openEvidence(root *os.Root, name string) (*os.File, bool) {
	if root == nil || !local(name) {
		return nil, false
	}
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := root.Open(name)
	return file, err == nil
}

// eachPath visits every file that the flows name.
func eachPath(results []flows.FlowResult, visit func(*string)) {
	for _, f := range results {
		var paths []*string
		for i := range f.Evidence {
			paths = append(paths, &f.Evidence[i].Path)
		}
		if f.Ticket != nil && f.Ticket.Reproduction != nil {
			paths = append(paths, &f.Ticket.Reproduction.Screenshot, &f.Ticket.Reproduction.Video, &f.Ticket.Reproduction.Chapters)
		}
		for _, p := range paths {
			if *p != "" {
				visit(p)
			}
		}
		eachPath(f.Attempts, visit)
	}
}

func checkRevisions(parts []part) error {
	var first *part
	for i, p := range parts {
		switch {
		case p.Revision == "":
		case first == nil:
			first = &parts[i]
		case p.Revision != first.Revision:
			return fmt.Errorf("the runs saw different revisions: %q in %s and %q in %s; merge only runs of one revision",
				first.Revision, first.dir, p.Revision, p.dir)
		}
	}
	return nil
}
