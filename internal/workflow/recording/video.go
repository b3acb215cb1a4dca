package recording

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/png"
	"path"
	"path/filepath"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/capture"
	"github.com/verifyflow/verifyflow/internal/browser/install"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/evidence/video"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

const (
	// stillBytes bounds the pictures that wait in memory for the video. Failures' are kept beyond it.
	stillBytes = 64 << 20
	// How long composing a video may take, and how long once the flow's time is up.
	renderLimit = 5 * time.Minute
	renderGrace = 2 * time.Second
)

// footage gathers what a flow's video is made from. A nil footage gathers nothing.
type footage struct {
	started   time.Time
	missing   error // why there can be no video
	recording *video.Recording
	cast      capture.Screencast

	scenes    map[string]*stepScene // by step id
	aim       image.Rectangle       // the target of the action under way, before it acts
	annotates bool                  // the step under way is an annotation
	seq       int                   // of the journal, when the step before ended
	bytes     int
}

// stepScene is a step's scene, with the target of its callout.
type stepScene struct {
	video.Scene
	pointsAt  *flows.Target
	annotates bool // the step does nothing else, so its message says more than its phrase
}

func newFootage(started time.Time) *footage {
	f := &footage{started: started, scenes: map[string]*stepScene{}}
	if _, f.missing = install.FindFFmpeg(); f.missing == nil {
		f.recording, f.missing = video.NewRecording("")
	}
	f.cast.OnFrame = func(jpeg []byte, viewport flows.Viewport) { f.recording.AddFrame(time.Since(started), jpeg, viewport) }
	return f
}

func (f *footage) active() bool { return f != nil && f.missing == nil }

func (f *footage) beginStep(ctx context.Context, w *browser.Window, node graph.Node) {
	if !f.active() {
		return
	}
	f.annotates = node.Traits().Annotates
	if !node.Step.Immediately {
		f.follow(ctx, w)
	}
	if node.Kind == stepdef.Action && node.Step.Target != nil {
		f.aim = boxOf(ctx, w, *node.Step.Target)
	}
	w.Locate.TakeBox()
}

// follow keeps the screencast on the current tab. No frame can be shown to be
// free of a secret, so a flow that has one is recorded by its masked stills alone.
func (f *footage) follow(ctx context.Context, w *browser.Window) {
	ctx, cancel := context.WithTimeout(ctx, pictureLimit)
	defer cancel()
	if w.Capture.HasSecrets() {
		f.cast.Stop(ctx)
	} else {
		_ = f.cast.Follow(ctx, w.Tabs) // the stills will do
	}
}

// boxOf is where a target is now, or empty.
func boxOf(ctx context.Context, w *browser.Window, target flows.Target) image.Rectangle {
	if !w.Tabs.HasPage() {
		return image.Rectangle{}
	}
	ctx = timeout.With(ctx, pictureLimit)
	match, err := w.Locate.Look(ctx, locate.Query{Target: target, Search: locate.Search{Single: true}})
	if err == nil && match.Count == 0 && target.Text != "" {
		match, _ = w.Locate.Look(ctx, locate.Query{Target: target, Search: locate.Search{Partial: true}})
	}
	return w.Locate.RectOf(ctx, match.Element)
}

func (f *footage) endStep(w *browser.Window, step *flows.StepResult, err error) {
	if !f.active() {
		return
	}
	t := &stepScene{annotates: f.annotates, Scene: video.Scene{URL: w.Tabs.URL(), Start: time.Duration(step.StartMS) * time.Millisecond, End: time.Since(f.started)}}
	box := w.Locate.TakeBox()
	if failure, ok := errors.AsType[*verdict.Failure](err); ok {
		box = failure.Box
	} else if err != nil {
		box = image.Rectangle{}
	} else if size := w.Tabs.Viewport(); !step.Assertion {
		box = f.aim.Intersect(image.Rect(0, 0, size.Width, size.Height))
	}
	t.setBox(box)
	for _, note := range w.Journal().Since(f.seq, flows.EvidenceAnnotation) {
		t.Callout = &video.Callout{Message: note.Message, Tone: note.Level}
		t.pointsAt, _ = note.Handle.(*flows.Target)
	}
	f.scenes[step.ID] = t
	f.aim, f.seq, f.annotates = image.Rectangle{}, w.Journal().Seq(), false
}

func (t *stepScene) setBox(box image.Rectangle) {
	if t.Box = nil; !box.Empty() {
		t.Box = &box
	}
}

// addStill ends the scenes of steps that share a picture.
func (f *footage) addStill(ctx context.Context, r *recorder, steps []waitingStep, picture []byte) {
	if !f.active() {
		return
	}
	w := r.x.State.Window
	f.bytes += len(picture)
	now := time.Since(f.started)
	for i, waited := range steps {
		t := f.scenes[waited.step.ID]
		// All that moved belongs to the first, or the video would show the outcome and then go back.
		if t.End, t.URL = now, w.Tabs.URL(); i > 0 {
			t.Start = now
		}
		if f.bytes <= stillBytes || waited.step.Status != flows.Passed {
			t.Still, t.Viewport = picture, w.Tabs.Viewport()
		}
		if t.pointsAt != nil && ctx.Err() == nil {
			if t.setBox(boxOf(ctx, w, *t.pointsAt)); t.Box == nil {
				r.warn("an annotation points at nothing: %s does not match one element", t.pointsAt)
			}
		}
	}
}

// bringIntoView shows a failing element that lies outside the viewport, by cutting its still from the full page.
func (f *footage) bringIntoView(stepID string, fullPage []byte, scroll image.Point) {
	if !f.active() {
		return
	}
	t := f.scenes[stepID]
	if t == nil || t.Box == nil || t.Still == nil {
		return
	}
	view := image.Rect(0, 0, t.Viewport.Width, t.Viewport.Height)
	if t.Box.Overlaps(view) {
		return
	}
	page, err := png.Decode(bytes.NewReader(fullPage))
	box := t.Box.Add(scroll)
	if err != nil || !box.Overlaps(page.Bounds()) {
		return
	}
	corner, room := box.Min.Add(box.Max).Sub(view.Max).Div(2), page.Bounds().Max.Sub(view.Max)
	corner = image.Pt(max(min(corner.X, room.X), 0), max(min(corner.Y, room.Y), 0))
	cut := image.NewRGBA(view)
	draw.Draw(cut, view, page, corner, draw.Src)
	var still bytes.Buffer
	if png.Encode(&still, cut) == nil {
		t.Still = still.Bytes()
		t.setBox(box.Sub(corner))
	}
}

// scenes has one for each of the result's steps, with its texts redacted.
func (r *recorder) scenes() []video.Scene {
	redact := r.x.State.Redactor.String
	var scenes []video.Scene
	var last video.Scene
	for _, step := range r.x.Result().Steps {
		scene := video.Scene{URL: last.URL, Start: last.End, End: last.End}
		if t := r.footage.scenes[step.ID]; t != nil {
			scene = t.Scene
		}
		scene.StepID, scene.Status, scene.Assertion = step.ID, step.Status, step.Assertion
		scene.Text, scene.Message, scene.URL = redact(step.Text), redact(step.Message), redact(scene.URL)
		scene.User = redact(step.User)
		if note := scene.Callout; note != nil {
			scene.Callout = &video.Callout{Message: redact(note.Message), Tone: note.Tone}
			if r.footage.scenes[step.ID].annotates {
				scene.Text = scene.Callout.Message
			}
		}
		scenes, last = append(scenes, scene), scene
	}
	return scenes
}

func (r *recorder) keepVideo(ctx context.Context) {
	result, w, c := r.x.Result(), r.x.State.Window, r.config
	if !r.video.keeps(result.Status) || len(result.Steps) == 0 {
		return
	}
	if r.footage.missing != nil {
		r.warn("there is no video: %v", r.footage.missing)
		return
	}
	ctx, cancel := withGrace(ctx, renderGrace, renderLimit)
	defer cancel()
	if w.Err() == nil {
		r.footage.cast.Stop(ctx)
	}
	options := video.Options{Dir: r.x.Files.OnDisk(r.x.Files.Folder), Title: result.Name, Language: c.Language, Outcome: string(result.Status), MP4: c.MP4}
	if t := result.Ticket; t != nil {
		options.Title, options.Outcome = t.ID+": "+cmp.Or(t.Title, result.Name), string(t.Verdict)
	}
	options.Title = r.x.State.Redactor.String(options.Title)
	frames := r.footage.recording
	if w.Capture.HasSecrets() {
		frames = nil
	}
	written, err := video.Render(ctx, frames, r.scenes(), options)
	if err != nil {
		r.warn("a video is missing: %v", err)
	}
	for _, warning := range written.Warnings {
		r.warn("%s", warning)
	}
	list := func(kind flows.EvidenceKind, file string) {
		if file != "" {
			r.x.Files.List(flows.Evidence{Kind: kind, Path: path.Join(r.x.Files.Folder, filepath.Base(file))})
		}
	}
	list(flows.EvidenceVideo, written.WebM)
	list(flows.EvidenceVideo, written.MP4)
	list(flows.EvidenceChapters, written.Chapters)
}
