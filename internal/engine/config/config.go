// Package config is the one table of settings: each field of Config with a
// `setting` tag is also a flag and a VERIFYFLOW_ variable.
package config

import (
	"context"
	"net/http"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/steps"
)

// Zero stands for 0 in a field with the tag zero:"ok", where 0 itself stands for the default.
const Zero = -1

// Config is the source from which verifytest.Config is generated, comments
// included, so the one converts to the other. After a change, run:
//
//	go test ./internal/engine/config -write-docs
type Config struct {
	// Handler is the app, served on loopback and shared by all flows.
	Handler http.Handler
	// NewHandler makes the app anew for each flow, so that no two share its state.
	NewHandler func() http.Handler
	// NewApp is NewHandler for an app that can fail to start, needs its own address or a clean-up,
	// or has something that steps use, such as a database. Its context ends with the flow.
	NewApp func(context.Context, steps.FlowInfo) (steps.App, error)
	// Command is the app's program and arguments. It is started, awaited at URL,
	// and stopped with its children. No shell reads it.
	Command []string
	// Dir is Command's working folder.
	Dir string
	// Env holds NAME=value entries that Command gets beside the test's environment.
	Env []string

	// Steps is the project's registry; steps.Builtin() when nil.
	Steps *steps.Registry
	// Before runs before each flow's first step. If it fails, the flow is an error.
	Before func(*steps.Session) error
	// After runs after each flow's last step, whatever came of it.
	After func(*steps.Session) error
	// CheckRules set the severity, weight and scope of single page checks.
	CheckRules []flows.CheckRule

	URL             string        `setting:"url" group:"App" help:"Where the app answers. Relative URLs in flows resolve against it."`
	StartTimeout    time.Duration `setting:"start-timeout" default:"2m" help:"How long a Command may take to answer at the URL, or NewApp to return."`
	Revision        string        `setting:"revision" help:"Names the state of the app; tree means the hash of the working tree."`
	InsecureTLS     bool          `setting:"insecure-tls" help:"Accepts the app's own certificate unverified. Other origins are verified as ever."`
	BasicAuth       string        `setting:"basic-auth" help:"user:password, sent to the app's origin alone. Credentials in the URL mean the same."`
	Headers         []string      `setting:"header" help:"Headers, each as Name: value, sent to the app's origin alone. Repeat the flag for several."`
	SMTP            string        `setting:"smtp" help:"The loopback address on which the built-in inbox takes the app's email, such as 127.0.0.1:2525. Port 0 picks a free one."`
	TestIDAttribute string        `setting:"test-id-attribute" default:"data-testid" help:"The attribute that a test id is read from."`

	Features   []string `setting:"features" group:"Selection" default:"features" help:"Folders whose @step and @setup scenarios every flow may use."`
	Tags       string   `setting:"tags" help:"Runs only the flows that match a tag expression, such as '@smoke and not @slow'."`
	Name       string   `setting:"name" help:"Runs only the flows whose name matches a regular expression, such as 'cart|checkout'."`
	LastFailed bool     `setting:"last-failed" help:"Runs only the flows that did not pass the last time that they ran."`
	AllowEmpty bool     `setting:"allow-empty" help:"Lets the command succeed when its filters select nothing."`
	Shard      string   `setting:"shard" help:"Runs one part of the flows, such as 2/4."`
	Timings    string   `setting:"timings" help:"The timings.json that merge wrote, by which shards are balanced. Give every shard the same file."`
	Repeat     int      `setting:"repeat" default:"1" help:"How many times each flow runs, to show a flaky one; 1000 at most."`
	Retries    int      `setting:"retries" help:"How many more tries a flow gets after a failure, unless it has a retries tag; 10 at most. A pass on retry is reported as flaky."`
	FailFast   bool     `setting:"fail-fast" help:"Starts no flow after one has not passed."`
	Workers    int      `setting:"workers" help:"How many flows run at once; by default, chosen from cores and memory."`

	StepTimeout       time.Duration `setting:"step-timeout" group:"Waiting" default:"5s" help:"How long an action waits for its target, and an assertion keeps trying."`
	NavigationTimeout time.Duration `setting:"navigation-timeout" default:"30s" help:"How long a page may take to load."`
	Settle            time.Duration `setting:"settle" default:"500ms" zero:"ok" help:"How long the page gets to react to an action before it is judged."`
	RunTimeout        time.Duration `setting:"run-timeout" default:"2m" help:"The hard limit on one flow, unless it has a timeout of its own."`

	Browser          string         `setting:"browser" group:"Browser" default:"chromium" help:"chromium, firefox or webkit, or several with commas to run each flow in each."`
	Isolation        string         `setting:"isolation" default:"tab" choices:"tab,context" help:"tab scrubs a passed flow's tab for the next, on Chromium; context gives each flow a new browser context."`
	BrowserPath      string         `setting:"browser-path" help:"The browser's executable; by default, one on PATH or in the usual places."`
	BrowserEndpoints []string       `setting:"browser-endpoint" help:"Playwright servers (ws://…) or CDP endpoints (http://…, or ws://…/devtools/browser/…) that run the flows in place of a local browser."`
	Headed           bool           `setting:"headed" help:"Shows the browser's window."`
	SlowMo           time.Duration  `setting:"slow-mo" help:"A pause before each action, for watching with headed. It counts against no step's or flow's timeout."`
	Viewport         flows.Viewport `setting:"viewport" default:"1280x720" help:"The size of the page."`
	Locale           string         `setting:"locale" default:"en-US" help:"The browser's language."`
	Timezone         string         `setting:"timezone" default:"UTC" help:"The browser's time zone."`
	NoDownload       bool           `setting:"no-download" help:"Forbids downloading the driver when it is missing."`

	Checks            []string `setting:"checks" group:"Page checks" help:"Checks that every flow enforces, beside no_page_errors and no_http_5xx."`
	DropChecks        []string `setting:"drop-checks" help:"Checks that neither fail a flow nor warn."`
	Ignore            []string `setting:"ignore" help:"Hides findings whose URL or message holds one of these patterns; * stands for any text."`
	TolerateStatuses  []int    `setting:"tolerate-statuses" help:"HTTP statuses that are no fault."`
	OverflowTolerance int      `setting:"overflow-tolerance" default:"1" zero:"ok" help:"How many pixels too wide a page may be."`

	Out            string `setting:"out" group:"Output" help:"The folder for reports and evidence; by default, a new one under the data folder. Under go test, each test gets a folder below it."`
	AttachmentBase string `setting:"attachment-base" help:"Makes attachment paths in junit.xml relative to this folder, in place of absolute."`
	Screenshots    string `setting:"screenshots" choices:"off,on,on-failure" help:"A screenshot after every step; on for tickets and sessions, else off. A failure always has one."`
	Video          string `setting:"video" choices:"off,on,on-failure" help:"An annotated video; on for tickets and sessions, else off."`
	Trace          string `setting:"trace" choices:"off,on,on-failure" help:"A Playwright trace; on for tickets and sessions, else off."`
	HAR            bool   `setting:"har" help:"Also records the network traffic as a HAR file."`
	MP4            bool   `setting:"mp4" help:"Also writes each video as MP4."`
	Language       string `setting:"language" default:"en" choices:"en,de" help:"The language of the fixed words in videos."`

	DataDir     string        `setting:"data-dir" group:"Files" default:".verifyflow" help:"Where runs and profiles are kept. Under go test, the default lies in the module's root."`
	KeepRuns    int           `setting:"keep-runs" default:"50" zero:"ok" help:"How many runs the data folder keeps; 0 for no limit."`
	KeepAge     time.Duration `setting:"keep-age" default:"7 days" zero:"ok" help:"How long it keeps a run; 0s for no limit."`
	KeepMB      int           `setting:"keep-mb" default:"2048" zero:"ok" help:"How many megabytes of runs it keeps; 0 for no limit."`
	FixtureDir  string        `setting:"fixture-dir" default:"testdata" help:"The only folder from which flows may upload files."`
	BaselineDir string        `setting:"baseline-dir" default:"baselines" help:"Where the baselines of visual comparisons are."`
	Update      bool          `setting:"update" help:"Writes baselines in place of comparing with them."`

	AllowedHosts []string `setting:"allowed-hosts" group:"Safety" help:"Hosts that pages may reach beside the app: host, host:port, *.domain, or * for any public host. Under mcp the list always holds; otherwise only when set."`
	AllowApprove bool     `setting:"allow-approve" help:"Lets an agent make the present page the reference of a visual audit."`
	RedactTyped  bool     `setting:"redact-typed" help:"Treats every typed value as a secret, not only passwords."`

	MaxSessions   int           `setting:"max-sessions" group:"MCP server" default:"5" help:"How many sessions agents may have open."`
	Brief         bool          `setting:"brief" help:"Gives agents' sessions brief replies, which repeat nothing."`
	SessionIdle   time.Duration `setting:"session-idle" default:"10m" help:"How long a session may go unused before it is closed."`
	MaxRuns       int           `setting:"max-runs" default:"4" help:"How many calls may run flows at once; further ones queue."`
	MaxQueue      int           `setting:"max-queue" default:"16" zero:"ok" help:"How many calls may queue; further ones are refused."`
	MaxRunTimeout time.Duration `setting:"max-run-timeout" default:"10m" help:"The longest time limit that an agent may ask for; 10m at most."`
	HTTPHosts     []string      `setting:"http-hosts" help:"Host names under which --http is reached beside its own address, such as that of a reverse proxy."`
	HTTPOrigins   []string      `setting:"http-origins" help:"Origins of web pages that may call --http, such as https://agent.example."`
	HTTPBodyMB    int           `setting:"http-body-mb" default:"4" help:"How many megabytes a request to --http may have."`
	HTTPRate      int           `setting:"http-rate" default:"100" help:"How many requests a second --http takes, with bursts of twice as many."`
}
