package testbin

import (
	"errors"
	"go/ast"
	"go/build/constraint"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/verifyflow/verifyflow/internal/workflow/saveflow"
)

// Harness has a new test make its Config as the test that serves agents does.
func (entry Entry) Harness() (saveflow.Harness, error) {
	statements, parameters := entry.Function.Body.List, entry.Function.Type.Params.List
	at := slices.IndexFunc(statements, func(s ast.Stmt) bool {
		expression, ok := s.(*ast.ExprStmt)
		return ok && expression.X == entry.Call
	})
	if at < 0 || len(entry.Call.Args) != 2 || len(parameters) != 1 || len(parameters[0].Names) != 1 {
		return saveflow.Harness{}, errors.New("cannot tell how the package makes its Config; have the test call server.ServeTest(t, config()) directly, or save a .feature file")
	}
	source := func(node ast.Node) string { return string(entry.Source[node.Pos()-1 : node.End()-1]) }
	h := saveflow.Harness{Package: entry.File.Name.Name, T: parameters[0].Names[0].Name, Config: source(entry.Call.Args[1])}
	for line := range strings.Lines(string(entry.Source[:entry.File.Package-1])) {
		if line = strings.TrimSpace(line); constraint.IsGoBuild(line) {
			h.Constraint = line
		}
	}
	used := qualifiers(entry.Call.Args[1])
	for _, statement := range statements[:at] {
		h.Setup += source(statement) + "\n"
		used = append(used, qualifiers(statement)...)
	}
	for _, spec := range entry.File.Imports {
		if slices.Contains(used, importName(spec)) {
			h.Imports = append(h.Imports, source(spec))
		}
	}
	return h, nil
}

func qualifiers(root ast.Node) []string {
	var names []string
	for node := range ast.Preorder(root) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

var majorVersion = regexp.MustCompile(`[/.]v\d+$`)

// importName guesses as goimports does, which names any import that the guess would miss.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	imported, _ := strconv.Unquote(spec.Path.Value) // it has been parsed
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(majorVersion.ReplaceAllString(imported, "")), "go-"), "-")
	return name
}
