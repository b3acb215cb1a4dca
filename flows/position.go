package flows

import (
	"runtime"
	"strconv"
)

// Position says where something was written. The zero value is "nowhere".
type Position struct {
	File   string
	Line   int    // from 1; 0 when unknown
	Column int    // from 1; 0 when unknown
	Path   string // a JSON path such as steps[2].target, for JSON input
}

// String gives "file:line", followed by the JSON path if there is one.
func (p Position) String() string {
	s := p.File
	if p.Line > 0 {
		if s == "" {
			s = "line " + strconv.Itoa(p.Line)
		} else {
			s += ":" + strconv.Itoa(p.Line)
		}
	}
	if s != "" && p.Path != "" {
		s += ": "
	}
	return s + p.Path
}

// callSite is the position from which the caller's own function was called.
func callSite() Position {
	_, file, line, _ := runtime.Caller(2)
	return Position{File: file, Line: line}
}
