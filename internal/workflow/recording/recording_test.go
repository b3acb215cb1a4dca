package recording_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/internal/workflow"
	"github.com/verifyflow/verifyflow/steps"
)

func helloSite() *http.ServeMux {
	return flowtest.Site(map[string]string{"/": `Hello <input aria-label=Name>`})
}

var smallViewport = flows.Viewport{Width: 640, Height: 360}

// evidenceNames lists the base names of a flow's files, which must exist.
func evidenceNames(t *testing.T, dir string, flow flows.FlowResult) []string {
	var names []string
	for _, name := range report.Files(flow) {
		assert.FileExists(t, filepath.Join(dir, name))
		names = append(names, path.Base(name))
	}
	return names
}

func evidenceFile(t *testing.T, dir string, flow flows.FlowResult, base string) string {
	for _, name := range report.Files(flow) {
		if path.Base(name) == base {
			return filepath.Join(dir, name)
		}
	}
	require.Fail(t, "no "+base, "%v\n%v", report.Files(flow), flow.Warnings)
	return ""
}

// allOutput gives the content of every file below dir, with archives unpacked.
func allOutput(t *testing.T, dir string) map[string]string {
	texts := map[string]string{}
	var read func(files fs.FS, prefix string)
	read = func(files fs.FS, prefix string) {
		require.NoError(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(files, name)
			if texts[prefix+name] = string(data); path.Ext(name) == ".zip" {
				archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
				require.NoError(t, err)
				read(archive, path.Base(name)+"/")
			}
			return err
		}))
	}
	read(os.DirFS(dir), "")
	return texts
}

func decodePicture(t *testing.T, file string) image.Image {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	return picture
}

// videoFrames decodes every frame of a video.
func videoFrames(t *testing.T, file string) []image.Image {
	dir := t.TempDir()
	out := flowtest.Exec(t, dir, nil, "ffmpeg", "-loglevel", "error", "-i", file, "-vsync", "passthrough", "-compression_level", "1", "%03d.png")
	require.Zero(t, out.Exit, out)
	names, _ := filepath.Glob(filepath.Join(dir, "*.png"))
	require.NotEmpty(t, names)
	frames := make([]image.Image, len(names))
	for i, name := range names {
		frames[i] = decodePicture(t, name)
	}
	return frames
}

// pixelsNear counts the pixels that have about that colour.
func pixelsNear(picture image.Image, red, green, blue int) (count int) {
	near := func(have uint32, want int) bool { return max(int(have>>8)-want, want-int(have>>8)) < 40 }
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, b, _ := picture.At(x, y).RGBA(); near(r, red) && near(g, green) && near(b, blue) {
				count++
			}
		}
	}
	return count
}

var logFiles = []string{"console.jsonl", "network.jsonl", "flow.json", "settings.json"}

const passingAndFailing = `Feature: a
Scenario: passes
  Given I open "/"
  When I click the "Go" button
  Then I see "Gone"
Scenario: fails
  Given I open "/"
  When I click the "Go" button
  And I annotate the "Gone" button with "It <b>went</b>" as warning
  And I annotate the "Nowhere" button with "Lost"
  Then the element "#far" contains "near" within 200ms
  And I click the "Gone" button
`

const tallPage = `<button onclick="this.textContent='Gone'; fetch('/status/200')">Go</button>
<p id=far style="margin:3000px 0 9000px;width:200px;height:80px;background:#f0f">far</p>`

func TestEvidenceThatIsOffLeavesLogsAndTheFailure(t *testing.T) {
	t.Parallel()
	result, dir := flowtest.Feature(t, config.Config{Handler: flowtest.Site(map[string]string{"/": tallPage}), Viewport: smallViewport}, passingAndFailing)
	assert.ElementsMatch(t, logFiles, evidenceNames(t, dir, result.Flows[0]))
	assert.ElementsMatch(t, append(logFiles, "005_failed.png", "005_outline.txt", "full_page.png"), evidenceNames(t, dir, result.Flows[1]))
	assert.Empty(t, result.Flows[1].Warnings)
	assert.Equal(t, image.Pt(640, 8000), decodePicture(t, evidenceFile(t, dir, result.Flows[1], "full_page.png")).Bounds().Size())
	assert.Contains(t, allOutput(t, dir)["settings.json"], `"viewport": "640x360"`)
}

func TestEvidenceOnFailure(t *testing.T) {
	t.Parallel()
	c := config.Config{
		Handler: flowtest.Site(map[string]string{"/": tallPage}), Viewport: smallViewport, Language: "de",
		Screenshots: "on-failure", Video: "on-failure", Trace: "on-failure", HAR: true, MP4: true,
	}
	result, dir := flowtest.Feature(t, c, passingAndFailing)
	passed, failed := result.Flows[0], result.Flows[1]
	require.Equal(t, flows.Passed, passed.Status, passed.Message)
	assert.ElementsMatch(t, append(logFiles, "network.har"), evidenceNames(t, dir, passed))
	left, err := os.ReadDir(filepath.Dir(evidenceFile(t, dir, passed, "flow.json")))
	require.NoError(t, err)
	assert.Len(t, left, 4, "what is not kept is not on disk")
	assert.ElementsMatch(t, append(logFiles, "001_passed.png", "002_passed.png", "003_passed.png", "004_passed.png", "005_failed.png", "005_outline.txt", "full_page.png",
		"network.har", "trace.zip", "video.webm", "video.mp4", "chapters.vtt"), evidenceNames(t, dir, failed))
	assert.Equal(t, []string{`an annotation points at nothing: the "Nowhere" button does not match one element`}, failed.Warnings)

	output := allOutput(t, filepath.Dir(evidenceFile(t, dir, failed, "trace.zip")))
	assert.Contains(t, output["network.har"], "/status/200")
	assert.Contains(t, output["chapters.vtt"], "3. It &lt;b&gt;went&lt;/b&gt;")
	titles, clickedIn := map[string]string{}, ""
	for line := range strings.Lines(output["trace.zip/trace.trace"]) {
		var event struct{ Type, CallID, ParentID, Method, Title string }
		require.NoError(t, json.Unmarshal([]byte(line), &event))
		assert.NotEqual(t, "screencast-frame", event.Type)
		switch event.Method {
		case "tracingGroup":
			titles[event.CallID] = event.Title
		case "click":
			clickedIn = titles[event.ParentID]
		}
	}
	assert.Equal(t, `2. I click the "Go" button`, clickedIn)

	framed := false
	for _, frame := range videoFrames(t, evidenceFile(t, dir, failed, "video.webm")) {
		framed = framed || pixelsNear(frame, 255, 0, 255) > 10000 && pixelsNear(frame, 220, 38, 38) > 3000
	}
	assert.True(t, framed, "the failing element is shown, in red, though it lies far below the fold")
}

func TestEvidenceNeverTouchesThePage(t *testing.T) {
	t.Parallel()
	const page = `<input aria-label=Name autofocus><button onclick="this.focus()">Go</button><script>
		const touched = () => { document.title = 'touched' }
		onload = () => new MutationObserver(touched).observe(document.body.parentNode, {subtree: true, childList: true, attributes: true})
		onresize = onscroll = touched</script><title>whole</title>`
	c := config.Config{Handler: flowtest.Site(map[string]string{"/": page}), Viewport: smallViewport, Screenshots: "on", Video: "on", Trace: "on"}
	result, _ := flowtest.Feature(t, c, `Feature: a
Scenario: a
  Given I open "/"
  When I annotate the "Name" field with "Marker"
  And I click the "Go" button
  Then I do not see "Marker"
  And the title is "whole"
`)
	assert.Equal(t, flows.Passed, result.Status, result.Flows[0].Message)
}

func TestASessionRecordsEverythingUnlessToldNotTo(t *testing.T) {
	t.Parallel()
	e := flowtest.Engine(t, config.Config{Handler: helloSite(), Viewport: smallViewport}, engine.Options{})
	plan, err := e.Compile(flows.New("session", steps.Goto("/"), steps.Annotate("Look")))
	require.NoError(t, err)
	for _, noTrace := range []bool{false, true} {
		if noTrace {
			e.Config.Trace = "off"
		}
		run, job := workflow.NewRun(e, engine.RunOptions{Kind: "session"}), e.Select(plan).Jobs[0]
		x, err := run.OpenSession(t.Context(), job)
		require.NoError(t, err)
		x.Steps(t.Context(), job.Flow.Nodes)
		flow := x.Finish(t.Context())
		x.Close()
		_, err = run.End()
		require.NoError(t, err)
		want := append(logFiles, "001_passed.png", "002_passed.png", "video.webm", "chapters.vtt")
		if !noTrace {
			want = append(want, "trace.zip")
		}
		assert.ElementsMatch(t, want, evidenceNames(t, run.Dir(), flow))
	}
}

// Whatever shows the secret is magenta, and what does not is green.
func TestNoPictureOrFileShowsASecret(t *testing.T) {
	t.Parallel()
	const secret = "plum-Otter-4417"
	const style = `<style>input,textarea,[contenteditable]{border:0;outline:0;width:150px;height:24px;display:block;margin:6px} .hot{background:#f0f}</style>`
	site := flowtest.Site(map[string]string{
		"/frame": style + `<input id=f><script>onmessage = (e) => { f.value = e.data; f.className = 'hot'; parent.postMessage('', '*') }</script>`,
		"/": style + `<div style="height:500px"></div><input aria-label=Token id=t><input value=harmless style="background:#0f0">
			<div id=host></div><textarea id=area></textarea><p><span id=echo></span></p>
			<iframe src=/frame height=50 style="border:9px solid;padding:7px"></iframe><iframe src=/frame height=50 style="scale:.7"></iframe>
			<input id=pinned style="position:fixed;top:4px;right:4px"><div style="height:900px"></div><div id=low contenteditable></div>
			<script>host.attachShadow({mode: 'open'}).innerHTML = '` + style + `<input>'
			let answers = 0; onmessage = () => { if (++answers == 2) document.title = 'spread' }
			t.oninput = () => {
				for (const el of [t, area, pinned, host.shadowRoot.lastChild]) { el.value = t.value; el.className = 'hot' }
				for (const el of [echo, low]) { el.textContent = 'is ' + t.value; el.className = 'hot' }
				for (const i of [0, 1]) frames[i].postMessage(t.value, '*')
				scrollTo(0, 480); console.log(t.value); fetch('/status/200?v=' + t.value, {method: 'POST', body: btoa(t.value)})
			}</script>`,
	})
	e := flowtest.Engine(t, config.Config{Handler: site, Viewport: flows.Viewport{Width: 720, Height: 360}, Screenshots: "on", Video: "on", Trace: "on", HAR: true}, engine.Options{})
	fill := steps.Fill(flows.Label("Token"), secret)
	rest := []flows.Step{steps.Phrase(`the title is "spread"`), steps.Phrase(`the element "#echo" contains "other" within 100ms`)}
	plan, err := e.Compile(
		flows.New("masked", append([]flows.Step{steps.Goto("/"), fill.AsSecret(), steps.Annotate("typed " + secret)}, rest...)...),
		flows.New("control", append([]flows.Step{steps.Goto("/"), steps.Fill(flows.Label("Token"), "no-secret-at-all")}, rest...)...),
	)
	require.NoError(t, err)
	result, dir := flowtest.Run(t, e, plan)
	masked, control := result.Flows[0], result.Flows[1]
	assert.Empty(t, masked.Warnings)
	assert.Subset(t, evidenceNames(t, dir, masked), []string{"trace.zip", "network.har"})
	for name, text := range allOutput(t, dir) {
		assert.False(t, strings.Contains(name+text, secret), "the secret is in %s", name)
	}

	pictures := func(flow flows.FlowResult) []image.Image {
		all := videoFrames(t, evidenceFile(t, dir, flow, "video.webm"))
		for _, name := range report.Files(flow) {
			if path.Ext(name) == ".png" {
				all = append(all, decodePicture(t, filepath.Join(dir, name)))
			}
		}
		return all
	}
	for i, picture := range pictures(masked) {
		assert.Zero(t, pixelsNear(picture, 255, 0, 255), "picture %d, of size %v", i, picture.Bounds())
	}
	for _, name := range []string{"005_failed.png", "full_page.png"} {
		assert.Greater(t, pixelsNear(decodePicture(t, evidenceFile(t, dir, masked, name)), 0, 255, 0), 2000, "%s keeps the harmless field", name)
	}
	assert.Greater(t, pixelsNear(decodePicture(t, evidenceFile(t, dir, control, "full_page.png")), 255, 0, 255), 15000, "with no secret, nothing is masked")
}

func TestEvidenceOutlivesAChangeOfDevice(t *testing.T) {
	t.Parallel()
	// With no viewport tag, a phone shrinks the page.
	const page = `<input type=password aria-label=Password style="margin:400px 0 0 600px;width:300px;height:90px" oninput="this.style.background='#f0f'">`
	c := config.Config{Handler: flowtest.Site(map[string]string{"/": page}), Trace: "on"}
	result, dir := flowtest.Feature(t, c, `Feature: a
Scenario: a
  Given I open "/"
  And I emulate the device "Pixel 7"
  And I open "/"
  When I fill "Password" with "plum-Otter-4417"
  Then I see "Nothing" within 100ms
`)
	flow := result.Flows[0]
	assert.Subset(t, evidenceNames(t, dir, flow), []string{"trace.zip", "trace_2.zip"})
	for _, name := range []string{"005_failed.png", "full_page.png"} {
		picture := decodePicture(t, evidenceFile(t, dir, flow, name))
		assert.Zero(t, pixelsNear(picture, 255, 0, 255), name)
		assert.Greater(t, pixelsNear(picture, 0x33, 0x33, 0x3d), 3000, "%s shows the mask", name)
	}
}
