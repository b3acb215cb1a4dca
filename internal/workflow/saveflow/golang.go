package saveflow

import (
	"fmt"
	"go/format"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/steps"
)

const module = "github.com/verifyflow/verifyflow"

// Harness is what a Go test needs to get at the project's app.
type Harness struct {
	Constraint string // a //go:build line, or ""
	Package    string
	Imports    []string // as written in an import block
	T          string   // the name of the *testing.T that Setup and Config use
	Setup      string   // statements that come before Config
	Config     string   // an expression of type verifytest.Config
}

// TestName makes the name of a Go test from a few words.
func TestName(words string) string {
	name := "Test"
	for _, word := range strings.FieldsFunc(words, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		name += string(unicode.ToTitle(letters[0])) + string(letters[1:])
	}
	if rest := []rune(name[len("Test"):]); len(rest) == 0 || unicode.IsLower(rest[0]) || string(rest) == "Main" {
		return "TestFlow" + string(rest)
	}
	return name
}

// Go writes flows as one test. No flow may have a URL of its own.
func Go(test string, h Harness, all []flows.Flow, compile Compile) ([]byte, error) {
	graphs, err := compile(all...)
	if err != nil {
		return nil, err
	}
	var list []string
	imports := append(slices.Clone(h.Imports), `"testing"`, strconv.Quote(module+"/flows"), strconv.Quote(module+"/verifytest"))
	for i, g := range graphs {
		var lines strings.Builder
		for _, step := range writtenSteps(all[i], g) {
			code := goStep(step)
			if lines.WriteString("\n" + code + ","); strings.HasPrefix(code, "steps.") {
				imports = append(imports, strconv.Quote(module+"/steps"))
			}
		}
		list = append(list, goFlow(g.Flow, lines.String()))
	}
	slices.Sort(imports)
	var standard, others strings.Builder
	for _, spec := range slices.Compact(imports) {
		if first, _, _ := strings.Cut(spec[strings.Index(spec, `"`):], "/"); strings.Contains(first, ".") {
			others.WriteString(spec + "\n")
		} else {
			standard.WriteString(spec + "\n")
		}
	}
	return format.Source(fmt.Appendf(nil, "%s\n\npackage %s\n\nimport (\n%s\n%s)\n\nfunc %s(%s *testing.T) {\n%sverifytest.New(%s, %s).Run(%s)\n}\n",
		h.Constraint, h.Package, &standard, &others, test, h.T, h.Setup, h.T, h.Config, strings.Join(list, ", ")))
}

func goFlow(options flows.Flow, lines string) string {
	options.Source, options.Feature, options.Description = flows.Position{}, "", ""
	if reflect.DeepEqual(options, flows.Flow{Name: options.Name}) {
		return "flows.New(" + goString(options.Name) + "," + lines + "\n)"
	}
	return strings.TrimSuffix(literal(reflect.ValueOf(options)), "}") + ", Steps: []flows.Step{" + lines + "\n}}"
}

// constructors are those that read well. One is used only where calling it gives the very step.
var constructors = []any{
	steps.Goto, steps.Reload, steps.GoBack, steps.GoForward, steps.Click, steps.DoubleClick, steps.RightClick, steps.Hover,
	steps.ActAs, steps.ActAsFromSetup, steps.ActAsFromProfile, steps.OpenInNewTab,
	steps.Fill, steps.Type, steps.Clear, steps.Press, steps.PressIn, steps.Check, steps.Uncheck, steps.SelectOption, steps.SetViewport,
	steps.ExpectVisible, steps.ExpectHidden, steps.ExpectCount, steps.ExpectText, steps.ExpectExactText, steps.ExpectValue,
	steps.ExpectChecked, steps.ExpectFocused, steps.ExpectEnabled, steps.ExpectDisabled, steps.ExpectURL, steps.ExpectExactURL,
	steps.ExpectTitle, steps.ExpectExactTitle, steps.ExpectRequest, steps.ExpectNoRequest, steps.ExpectStatus, steps.Phrase,
}

func goStep(step written) string {
	bare, methods := step.Step, ""
	for _, option := range []struct {
		field  *bool
		method string
	}{{&bare.Not, ".Negated()"}, {&bare.Soft, ".Softly()"}, {&bare.Immediately, ".Immediate()"}, {&bare.Secret, ".AsSecret()"}} {
		if *option.field {
			*option.field, methods = false, methods+option.method
		}
	}
	if bare.ID != "" {
		bare.ID, methods = "", methods+".WithID("+goString(bare.ID)+")"
	}
	var arguments []reflect.Value // the fields that are set, in the order in which constructors take them
	for field, value := range reflect.ValueOf(bare).Fields() {
		if !value.IsZero() && !slices.Contains([]string{"Action", "Match", "Source"}, field.Name) {
			arguments = append(arguments, reflect.Indirect(value))
		}
	}
	for _, constructor := range constructors {
		if code, ok := construct(reflect.ValueOf(constructor), arguments, bare); ok {
			return code + methods
		}
	}
	step.Source = flows.Position{}
	return literal(reflect.ValueOf(step.Step))
}

func construct(function reflect.Value, arguments []reflect.Value, want flows.Step) (string, bool) {
	if function.Type().NumIn() != len(arguments) {
		return "", false
	}
	var codes []string
	for i, argument := range arguments {
		if argument.Type() != function.Type().In(i) {
			return "", false
		}
		codes = append(codes, literal(argument))
	}
	name := runtime.FuncForPC(function.Pointer()).Name()
	return name[strings.LastIndex(name, "/")+1:] + "(" + strings.Join(codes, ", ") + ")", sameJSON(function.Call(arguments)[0].Interface(), want)
}

func goTarget(t flows.Target) (string, bool) {
	code, built := "flows.Role("+goString(t.Role)+", "+goString(t.Name)+")", flows.Role(t.Role, t.Name)
	for name, one := range map[string]struct {
		text string
		make func(string) flows.Target
	}{
		"Named": {t.Name, flows.Named}, "Label": {t.Label, flows.Label}, "Text": {t.Text, flows.Text}, "Placeholder": {t.Placeholder, flows.Placeholder},
		"TestID": {t.TestID, flows.TestID}, "CSS": {t.CSS, flows.CSS}, "XPath": {t.XPath, flows.XPath},
	} {
		if one.text != "" && t.Role == "" {
			code, built = "flows."+name+"("+goString(one.text)+")", one.make(one.text)
		}
	}
	if t.HasText != "" {
		code, built = code+".Containing("+goString(t.HasText)+")", built.Containing(t.HasText)
	}
	if t.Position != 0 {
		code, built = code+".Nth("+strconv.Itoa(t.Position)+")", built.Nth(t.Position)
	}
	if t.Within != nil {
		code, built = code+".In("+literal(reflect.ValueOf(*t.Within))+")", built.In(*t.Within)
	}
	if t.Frame != "" {
		code, built = code+".InFrame("+goString(t.Frame)+")", built.InFrame(t.Frame)
	}
	return code, sameJSON(built, t)
}

// literal writes a value of package flows as a Go expression.
func literal(v reflect.Value) string {
	if t, ok := v.Interface().(flows.Target); ok {
		if code, exact := goTarget(t); exact {
			return code
		}
	}
	var parts []string
	switch v.Kind() {
	case reflect.String:
		return goString(v.String())
	case reflect.Float64:
		return fmt.Sprintf("float64(%v)", v.Float())
	case reflect.Pointer:
		return "new(" + literal(v.Elem()) + ")"
	case reflect.Slice:
		for _, item := range v.Seq2() {
			parts = append(parts, strings.TrimPrefix(literal(item), "[]string"))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !value.IsZero() {
				parts = append(parts, field.Name+": "+literal(value))
			}
		}
	default:
		return fmt.Sprint(v.Interface())
	}
	return v.Type().String() + "{" + strings.Join(parts, ", ") + "}"
}

func goString(text string) string {
	if strings.ContainsAny(text, `"\`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
