package report

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
)

func shard(name string, results ...flows.FlowResult) flows.Result {
	return flows.Result{Kind: "run", Shard: name, Revision: "r1", Status: flows.StatusOf(results), Started: started, DurationMS: 1000, Flows: results}
}

// runsIn writes each run to a numbered folder two levels below the one it gives.
func runsIn(t *testing.T, runs ...flows.Result) string {
	t.Helper()
	root := t.TempDir()
	for i, r := range runs {
		r.RunID = fmt.Sprint("run-", i)
		require.NoError(t, Write(filepath.Join(root, "job", fmt.Sprint(i)), r, Options{}))
	}
	return root
}

func TestMergeCopiesEvidenceAndKeepsNamesUnique(t *testing.T) {
	retried := passing("retried")
	retried.Attempts = []flows.FlowResult{failing()}
	root := runsIn(t, shard("2/2", passing("setup"), retried), shard("1/2", passing("setup"), failing()))
	put(t, root, "job/0/pay/004_failed.png", "second")
	put(t, root, "job/1/pay/004_failed.png", "first")
	out := filepath.Join(root, "merged")

	for range 2 { // the first merge is no input of the second
		r, err := Merge(out, []string{root}, Options{})
		require.NoError(t, err)
		assert.Equal(t, flows.Failed, r.Status)
		assert.Equal(t, "r1", r.Revision)
		assert.Equal(t, int64(1000), r.DurationMS)
		assert.Empty(t, r.Shard)
		assert.Empty(t, r.Warnings)
		require.Len(t, r.Flows, 4)
		assert.Equal(t, "setup (shard 2/2)", r.Flows[2].Name)
		assert.Equal(t, "first", text(t, out, r.Flows[1].Evidence[1].Path))
		assert.Equal(t, "second", text(t, out, r.Flows[3].Attempts[0].Evidence[1].Path))
		assert.Equal(t, 4, parseJUnit(t, out).Tests)
	}
}

func TestMergeTellsApartTheSameFileOfTwoPackages(t *testing.T) {
	needy := passing("needy")
	needy.FailedSetup = &flows.FlowName{Suite: needy.Suite, Name: "same"}
	admin, shop := shard("", passing("same"), needy), shard("", passing("same"), failing())
	admin.Folder, admin.Name, shop.Folder, shop.Name = "./admin", "./admin TestFeatures", "./shop", "./shop TestFeatures"
	r, err := Merge(t.TempDir(), []string{runsIn(t, admin, shop)}, Options{})
	require.NoError(t, err)
	var names []string
	for _, f := range r.Flows {
		names = append(names, f.Suite+" "+f.Name)
	}
	assert.Equal(t, []string{
		"admin/features/account.feature same", "admin/features/account.feature needy",
		"shop/features/account.feature same", "features/cart.feature Pay by card",
	}, names)
	assert.Equal(t, r.Flows[0].Suite, r.Flows[1].FailedSetup.Suite)
}

func TestMergeRefuses(t *testing.T) {
	a, b, c := passing("a"), passing("b"), passing("c")
	other, named := shard("2/2", b), shard("2/2", b)
	other.Revision, named.Name = "r2", "TestOther"
	for want, runs := range map[string][]flows.Result{
		"shard 2/3 is missing":              {shard("1/3", a), shard("3/3", b)},
		"shard 1/2 is doubled":              {shard("1/2", a), shard("1/2", c), shard("2/2", b)},
		"shard 1/2 of TestOther is missing": {shard("1/2", a), shard("2/2", c), named},
		"only shards of one split":          {shard("1/2", a), shard("2/3", b)},
		"not of the form 2/4":               {shard("3/2", a)},
		"different revisions":               {shard("1/2", a), other},
		"there is no result.json":           {},
	} {
		out := filepath.Join(t.TempDir(), "out")
		_, err := Merge(out, []string{runsIn(t, runs...)}, Options{})
		assert.ErrorContains(t, err, want)
		assert.NoDirExists(t, out)
	}

	root := runsIn(t, shard("", a), shard("", b))
	_, err := Merge(t.TempDir(), []string{root, root}, Options{})
	assert.ErrorContains(t, err, "are the same run")
	_, err = Merge(filepath.Join(root, "job", "0"), []string{root}, Options{})
	assert.ErrorContains(t, err, "would overwrite")
	_, err = Merge(t.TempDir(), []string{root, filepath.Join(root, "nowhere")}, Options{})
	assert.ErrorContains(t, err, "nowhere")
}

func TestMergeIntoTheFolderThatHoldsTheRuns(t *testing.T) {
	root := runsIn(t, shard("", passing("a")), shard("", passing("a")))
	for range 2 {
		r, err := Merge(root, []string{root}, Options{})
		require.NoError(t, err)
		require.Len(t, r.Flows, 2)
		assert.Equal(t, "a (2)", r.Flows[1].Name)
	}
}

func TestMergeOfPackagesWhoseTestsShareAName(t *testing.T) {
	runs := []flows.Result{shard("1/2", passing("a")), shard("2/2"), shard("1/2", passing("b")), shard("2/2", passing("c"))}
	for i := range runs {
		runs[i].Kind, runs[i].Name = "test", "TestFeatures"
	}
	r, err := Merge(t.TempDir(), []string{runsIn(t, runs...)}, Options{})
	require.NoError(t, err)
	assert.Equal(t, flows.Passed, r.Status)
	_, err = Merge(t.TempDir(), []string{runsIn(t, runs[:3]...)}, Options{})
	assert.ErrorContains(t, err, "another package lacks a shard")
}

func TestAnInterruptedPartFailsTheWhole(t *testing.T) {
	cut := shard("2/2", passing("b"))
	cut.Interrupted, cut.Revision = true, ""
	out := t.TempDir()
	r, err := Merge(out, []string{runsIn(t, shard("1/2", passing("a")), cut)}, Options{})
	require.NoError(t, err)
	assert.Equal(t, flows.Error, r.Status)
	assert.Empty(t, r.Revision, "one part cannot vouch for another")
	assert.Equal(t, 1, parseJUnit(t, out).Errors)
}

func TestMergeCopiesNothingFromOutsideARun(t *testing.T) {
	f := passing("a")
	f.Evidence = []flows.Evidence{{Path: "../outside"}, {Path: "link"}, {Path: "gone.png"}}
	root := runsIn(t, shard("", f))
	put(t, root, "job/outside", "private")
	if err := os.Symlink("../outside", filepath.Join(root, "job", "0", "link")); err != nil {
		t.Skip("cannot make a link:", err)
	}
	r, err := Merge(t.TempDir(), []string{root}, Options{})
	require.NoError(t, err)
	assert.Equal(t, make([]flows.Evidence, 3), r.Flows[0].Evidence)
	assert.Contains(t, r.Warnings[0], "lacks 3 of its evidence files")
}
