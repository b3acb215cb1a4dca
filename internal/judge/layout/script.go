package layout

import (
	_ "embed"
	"image"
	"math"
	"slices"
)

// Each script is a function expression, bundled by `make scripts`.
var (
	//go:embed overflowOnly.bundle.js
	overflowScript string
	//go:embed scanPage.bundle.js
	scanScript string
	//go:embed showView.bundle.js
	viewScript string
	//go:embed veil.bundle.js
	veilScript string
	//go:embed survey.bundle.js
	surveyScript string
	//go:embed restore.bundle.js
	restoreScript string
)

// scanRequest is the argument of the scripts that look for faults.
type scanRequest struct {
	Kinds     []Kind `json:"kinds"`
	Tolerance int    `json:"tolerance"`
	Width     int    `json:"width"`
	Limit     int    `json:"limit"`
	// Resized is set in a sweep. It ends the transitions that a change of width has started, and lists doubtful faults too.
	Resized bool `json:"resized"`
	// Patient waits for scripts that lay the page out some time after a resize.
	Patient bool `json:"patient"`
	// ContainerWidths are the widths that the page's container queries name.
	ContainerWidths []float64 `json:"containerWidths"`
	// Charts are the addresses of the charts that a script fitted to the page's first width, and that may not follow a resize.
	Charts []string `json:"charts"`
}

// scan is what the page shows at one width.
type scan struct {
	Faults  []fault      `json:"faults"`
	Omitted map[Kind]int `json:"omitted"`
	Area    box          `json:"area"`
	// Crowded says that doubtful faults were left out.
	Crowded bool `json:"crowded"`
	// Regime changes whenever a query container crosses one of the request's ContainerWidths.
	Regime string `json:"regime"`
}

// fault mirrors Fault in dom.js.
type fault struct {
	Kind     Kind     `json:"kind"`
	Key      string   `json:"key"`
	Element  string   `json:"element"`
	Message  string   `json:"message"`
	Size     float64  `json:"size"`
	Marks    []box    `json:"marks"`
	View     []scroll `json:"view"`
	Path     string   `json:"path"`
	Causes   []string `json:"causes"`
	Like     []string `json:"like"`
	AtEdge   bool     `json:"atEdge"`
	Doubtful bool     `json:"doubtful"`
	Harmless bool     `json:"harmless"`
	Proof    *proof   `json:"proof"`
}

// identity is the same for a fault at every width.
type identity struct {
	kind Kind
	key  string
}

func (f fault) identity() identity { return identity{f.Kind, f.Key} }

// likenesses are what the fault shares with its copies.
func (f fault) likenesses() []string {
	var keys []string
	for _, like := range f.Like {
		keys = append(keys, string(f.Kind)+" "+like)
	}
	return keys
}

// find gives a fault as this scan saw it.
func (s scan) find(id identity) (fault, bool) {
	i := slices.IndexFunc(s.Faults, func(f fault) bool { return f.identity() == id })
	if i < 0 {
		return fault{}, false
	}
	return s.Faults[i], true
}

// scroll mirrors Scroll in dom.js.
type scroll struct {
	Path string  `json:"path"`
	Left float64 `json:"left"`
	Top  float64 `json:"top"`
}

// proof mirrors Proof in dom.js.
type proof struct {
	Claim  claim   `json:"claim"`
	Area   box     `json:"area"`
	Layers []layer `json:"layers"`
	Edge   *box    `json:"edge"`
}

// layer mirrors Layer in dom.js.
type layer struct {
	Path  string `json:"path"`
	Child int    `json:"child"`
}

type box struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
}

func (b box) pixels() image.Rectangle {
	return image.Rect(int(math.Round(b.Left)), int(math.Round(b.Top)), int(math.Round(b.Right)), int(math.Round(b.Bottom)))
}
