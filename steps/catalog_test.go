package steps_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/step/stepdoc"
	"github.com/verifyflow/verifyflow/internal/sys/redact"
	"github.com/verifyflow/verifyflow/internal/testkit/flowtest"
	"github.com/verifyflow/verifyflow/internal/workflow"
	"github.com/verifyflow/verifyflow/steps"
)

var updateStepsPage = flag.Bool("update", false, "write docs/steps.md")

func builtinVocabulary(t *testing.T) *stepdef.Vocabulary {
	v, err := (*stepdef.Registry)(steps.Builtin()).Vocabulary(nil)
	require.NoError(t, err)
	return v
}

func bindBuiltin(t *testing.T, v *stepdef.Vocabulary, step flows.Step) stepdef.Bound {
	t.Helper()
	bound, err := v.Expand(step, 1)
	require.NoError(t, err, step.Phrase)
	bound[0].Step.Source = flows.Position{}
	return bound[0]
}

// constructorsByAction reads this package's source for the exported functions that name an action.
func constructorsByAction(t *testing.T) map[string][]string {
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	found := map[string][]string{}
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok || function.Recv != nil || !function.Name.IsExported() {
				continue
			}
			for node := range ast.Preorder(function) {
				if pair, ok := node.(*ast.KeyValueExpr); ok {
					key, _ := pair.Key.(*ast.Ident)
					if value, ok := pair.Value.(*ast.BasicLit); ok && key != nil && key.Name == "Action" {
						action := strings.Trim(value.Value, `"`)
						found[action] = append(found[action], function.Name.Name)
					}
				}
			}
		}
	}
	return found
}

func TestStepsPage(t *testing.T) {
	const path = "../docs/steps.md"
	want := stepdoc.List(builtinVocabulary(t), "").Page(constructorsByAction(t))
	if *updateStepsPage {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	if strings.ReplaceAll(string(page), "\r\n", "\n") != want {
		t.Fatal("docs/steps.md is stale; run: go test ./steps -run TestStepsPage -update")
	}
}

// phraseArgument is a sample for a field, as Gherkin and JSON write it.
type phraseArgument struct{ gherkin, json string }

func sampleArgument(action, field string) phraseArgument {
	switch field {
	case "target", "to":
		return phraseArgument{`the "Save" button in the row containing "Tea"`, `{"role":"button","name":"Save","within":{"role":"row","has_text":"Tea"}}`}
	case "mask", "only":
		return phraseArgument{`the element ".ad"`, `[{"css":".ad"}]`}
	case "count", "tab":
		return phraseArgument{"2", "2"}
	case "width", "height", "status":
		return phraseArgument{"404", "404"}
	case "recipient":
		return phraseArgument{`"ann@a.test"`, `"ann@a.test"`}
	case "threshold", "latitude", "longitude":
		return phraseArgument{"0.25", "0.25"}
	case "duration_ms":
		return phraseArgument{"2 seconds", "2000"}
	case "method":
		return phraseArgument{"POST", `"POST"`}
	case "body":
		return phraseArgument{`'{"a": 1}'`, `"{\"a\": 1}"`}
	case "checks":
		return phraseArgument{`"no_http_5xx"`, `["no_http_5xx"]`}
	}
	text := map[string]string{"press": "Enter", "click": "Shift", "grant_permission": "camera", "set_locale": "de-DE", "set_timezone": "UTC", "set_color_scheme": "dark", "fix_clock": "2030-01-31", "expect_aria": "- list"}[action]
	text = `"` + cmp.Or(text, "some-"+strings.ReplaceAll(field, "_", "-")) + `"`
	return phraseArgument{text, text}
}

var phraseSlot = regexp.MustCompile(`\{[a-z_]+\}`)

// samplePhrase writes a phrase as a Gherkin step, and as the JSON that the manual says it is.
func samplePhrase(t *testing.T, d *stepdef.Definition, p stepdef.Phrase) (text, under, object string) {
	p.Set.Action = d.Action
	set, err := json.Marshal(p.Set)
	require.NoError(t, err)
	object = strings.TrimSuffix(string(set), "}")
	text = phraseSlot.ReplaceAllStringFunc(p.Text, func(slot string) string {
		field := strings.Trim(slot, "{}")
		object += `,"` + field + `":` + sampleArgument(d.Action, field).json
		return sampleArgument(d.Action, field).gherkin
	})
	switch {
	case p.Doc == "body":
		under, object = "\"\"\"\n{\n\"a\": 1}\n\"\"\"\n", object+`,"body":"{\n\"a\": 1}"`
	case p.Table && d.Action == "expect_screenshot":
		under, object = "| mask | the banner |\n", object+`,"table":[["mask","the banner"]]`
	case p.Doc != "":
		under, object = "\"\"\"\n- list\n- table\n\"\"\"\n", object+`,"`+p.Doc+`":"- list\n- table"`
	case p.Table && (d.Action == "upload_file" || d.Action == "expect_list" || d.Action == "expect_texts"):
		under, object = "| a |\n| b |\n", object+`,"table":[["a"],["b"]]`
	case p.Table:
		under, object = "| a | b |\n| c | d |\n", object+`,"table":[["a","b"],["c","d"]]`
	}
	return text, under, object + "}"
}

// graphText is a graph as `verifyflow compile` prints it, less where it was written.
func graphText(t *testing.T, flow *graph.Flow) string {
	var nodes []graph.Node
	for _, node := range flow.Nodes {
		node.Step.Source, node.Step.Keyword, node.Written = flows.Position{}, "", ""
		nodes = append(nodes, node)
	}
	var out bytes.Buffer
	require.NoError(t, graph.WriteJSON(&out, []*graph.Flow{{Nodes: nodes}}, redact.New()))
	return out.String()
}

func TestEveryPhraseIsOneGraphInEveryForm(t *testing.T) {
	t.Parallel()
	setups := flowtest.Files(t, map[string]string{"setup.feature": "Feature: a\n@setup:some-setup\nScenario: a\n* I open \"/\"\n"})
	v, e := builtinVocabulary(t), flowtest.Engine(t, config.Config{Features: []string{setups}}, engine.Options{})
	feature, objects := "Feature: all\nScenario: all\n", []string{}
	var inGo []flows.Step
	for _, d := range v.Builtins() {
		for _, p := range d.Phrases {
			text, under, object := samplePhrase(t, d, p)
			var step flows.Step
			require.NoError(t, json.Unmarshal([]byte(object), &step))
			feature, objects, inGo = feature+"* "+text+"\n"+under, append(objects, object), append(inGo, step)
		}
	}
	dir := flowtest.Files(t, map[string]string{"all.feature": feature, "all.json": `{"name":"all","steps":[` + strings.Join(objects, ",\n") + `]}`})
	fromGo, err := e.Compile(flows.New("all", inGo...))
	require.NoError(t, err)
	for _, name := range []string{"all.feature", "all.json"} {
		plan, err := workflow.Load(e, filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, graphText(t, fromGo.Flows[0]), graphText(t, plan.Flows[0]), name)
	}
	for _, step := range inGo {
		bound := bindBuiltin(t, v, step)
		phrase, whole := bound.AsPhrase()
		if assert.True(t, whole, phrase.Phrase) {
			assert.Equal(t, bound.Step, bindBuiltin(t, v, phrase).Step, phrase.Phrase)
		}
	}
}

func TestNoTwoPhrasesMatchOneText(t *testing.T) {
	t.Parallel()
	builtins := builtinVocabulary(t).Builtins()
	type alone struct {
		text       string
		vocabulary *stepdef.Vocabulary
	}
	var phrases []alone
	var texts []string
	for _, d := range builtins {
		for _, p := range d.Phrases {
			v, err := stepdef.NewRegistry(stepdef.NewCatalog([]*stepdef.Definition{{Action: d.Action, Phrases: []stepdef.Phrase{p}}})).Vocabulary(nil)
			require.NoError(t, err)
			phrases = append(phrases, alone{p.Text, v})
			text, _, _ := samplePhrase(t, d, p)
			// Short targets are the likeliest to pass for another phrase's words.
			for _, target := range []string{sampleArgument("", "target").gherkin, `"Save"`, "the form", "the tab", "the dialog"} {
				if variant := strings.ReplaceAll(text, sampleArgument("", "target").gherkin, target); len(texts) == 0 || variant != texts[len(texts)-1] {
					texts = append(texts, variant)
				}
			}
		}
	}
	for _, text := range texts {
		var matches []string
		for _, p := range phrases {
			if p.vocabulary.Knows(text) {
				matches = append(matches, p.text)
			}
		}
		assert.Len(t, matches, 1, text)
	}
}

// Steps whose browser tests need a baseline, a report or page tools, and stand in files of their own.
var testedApart = map[string]bool{
	"annotate": true, "expect_screenshot": true, "expect_page_tool": true, "list_page_tools": true,
	"call_page_tool": true, "expect_tool_refusal": true, "expect_tool_result": true, "remember_tool_result": true,
	"expect_email": true, "open_email": true, "follow_email_link": true, "remember_email_code": true,
}

// Steps that only arrange something, so that no page can make them fail. The cases show their effect.
var onlyArranges = map[string]bool{
	"sleep": true, "remember": true, "set_viewport": true, "answer_dialog": true, "stub_route": true, "fail_route": true,
	"wait_for_page": true, "go_offline": true, "go_online": true, "set_storage": true, "clear_storage": true,
	"grant_permission": true, "set_location": true, "set_clipboard": true, "use_passkeys": true,
}

func TestEveryStepHasAConstructorAndBrowserCases(t *testing.T) {
	t.Parallel()
	v := builtinVocabulary(t)
	passes, fails := map[string]bool{}, map[string]bool{}
	for _, tc := range vocabularyCases {
		lines := strings.Split(tc.Steps+"\n", "\n")
		for i, line := range lines[:len(lines)-1] {
			line, next, seen := strings.TrimSpace(line), strings.TrimSpace(lines[i+1]), passes
			if line[0] == '!' || line[0] == '~' {
				line, _, _ = strings.Cut(line[2:], " => ")
				seen = fails
			}
			if !v.Knows(line) { // a table's row, or a line of a doc string
				continue
			}
			step := flows.Step{Phrase: line}
			if next == `"""` {
				step = step.WithDocString("- list")
			} else if strings.HasPrefix(next, "|") {
				row := strings.Fields(strings.Repeat("a ", strings.Count(next, "|")-1))
				step = step.WithTable(row, row)
			}
			seen[bindBuiltin(t, v, step).Step.Action] = true
		}
	}
	constructed := map[string]int{}
	for _, row := range constructorRows {
		constructed[row.step.Action]++
	}
	constructors := constructorsByAction(t)
	for _, d := range v.Builtins() {
		assert.NotEmpty(t, constructors[d.Action], "%s has no Go constructor", d.Action)
		if !testedApart[d.Action] {
			assert.Len(t, constructors[d.Action], constructed[d.Action], "each constructor of %s needs one row in constructorRows", d.Action)
			assert.True(t, passes[d.Action], "%s never passes in vocabularyCases", d.Action)
			assert.True(t, fails[d.Action] || onlyArranges[d.Action], "%s never fails in vocabularyCases", d.Action)
		}
	}
}

func TestOnlyAFaultInAVariablesValueWaitsForTheRun(t *testing.T) {
	t.Parallel()
	v := builtinVocabulary(t)
	_, err := v.Expand(steps.SetTimezone("${zone}"), 1)
	require.NoError(t, err)
	_, err = v.Expand(steps.Phrase(`"ann" receives an email containing "${code}"`), 1)
	assert.ErrorContains(t, err, "is not one email address", "though its advice names a variable")
}

func TestStepsThatWouldCheckNothingAreRefused(t *testing.T) {
	t.Parallel()
	v, list := builtinVocabulary(t), flows.Role("list", "")
	for says, step := range map[string]flows.Step{
		"every text contains an empty one":   steps.ExpectConsoleContains(" "),
		"matches any text":                   steps.Phrase(`the cookie "a" matches ".*"`),
		"at least 0 of anything":             steps.ExpectAtLeast(list, 0),
		"two texts that differ":              steps.ExpectOrder("Tea", "tea"),
		"lacks a text to look for":           steps.ExpectTexts("Error messages").Negated(),
		"every body has":                     steps.ExpectResponseBody("", "{ }"),
		"not valid JSON":                     steps.ExpectRequestWith("", "/a", `{"a": 1,}`).Negated(),
		"not the path of a field":            steps.ExpectResponseField("", "a[", "1"),
		"only the names of columns":          steps.ExpectTableContains(list, []string{"Item"}),
		"row 2 of the table has 2 cells":     steps.ExpectTable(list, []string{"Item"}, []string{"a", "b"}),
		"must name each column":              steps.ExpectTable(list, []string{}),
		`needs "table"`:                      steps.ExpectListContains(list),
		"the structure is empty":             steps.ExpectStructure("# nothing"),
		`did you mean "heading"`:             steps.ExpectStructure("- headng").Negated(),
		"no element can have an attribute":   steps.ExpectHasAttribute(list, `href="x"`).Negated(),
		"only a heading":                     steps.FillForm([]string{"Field", "Value"}),
		"not a file in the fixture folder":   steps.UploadFile(list, "../go.mod"),
		"name one file":                      steps.UploadFile(list),
		"cannot be a variable's name":        steps.RememberURL("unique"),
		"there is no browser tab 0":          steps.SwitchToTab(0),
		"is no time zone":                    steps.SetTimezone("Asia/Tokio"),
		"is no locale":                       steps.SetLocale("German please"),
		"unknown store":                      steps.ExpectStored("cookies", "a"),
		"unknown HTTP method":                steps.ExpectNoRequest("PSOT", "/a"),
		"cannot answer with status 302":      steps.StubRoute("", "/a", 302, ""),
		`"match" says how "value" is compar`: {Action: "expect_dialog", Match: "exact"},
	} {
		_, err := v.Expand(step, 1)
		assert.ErrorContains(t, err, says)
	}
}
