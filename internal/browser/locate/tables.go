package locate

import (
	"context"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Cell is the ways in which a table's cell or a list's item can be read, its whole text first.
type Cell []string

// Table is what a table shows, or a list, as one column with no head.
type Table struct {
	Head    []Cell
	Rows    [][]Cell
	Footers int  // how many of the rows, at the end, are its footer
	Partial bool // it has rows that the page has not drawn, and that were not read
}

// Enough says whether the part of a table that has been read so far settles the question.
type Enough func(*Table) bool

// Table reads the one table that the target is or holds. If the page draws only the rows or columns
// in view, it scrolls through them until it has enough, and then back. Its errors are for Retry.
func (l *Locator) Table(ctx context.Context, target flows.Target, columns []string, enough Enough) (*Table, error) {
	table, err := l.contents(ctx, target, "readTable", columns, enough)
	if err == nil && table == nil {
		err = verdict.Mismatch(target.String()+" to be a table or to hold one", "none, or several")
	}
	return table, err
}

// Items is Table for the items of the list that the target is or holds, or else its children.
func (l *Locator) Items(ctx context.Context, target flows.Target, enough Enough) (*Table, error) {
	list, err := l.contents(ctx, target, "readItems", nil, enough)
	if err == nil && list == nil { // it left the page, which is not to be taken for an empty list
		err = ErrChanged
	}
	return list, err
}

func (l *Locator) contents(ctx context.Context, target flows.Target, method string, columns []string, enough Enough) (*Table, error) {
	in, err := l.hold(ctx, Query{Target: target, Search: Search{Single: true}})
	if err != nil {
		return nil, err
	}
	var request struct {
		Scroll  bool     `json:"scroll"`
		Resume  bool     `json:"resume"`
		Columns []string `json:"columns"`
	}
	for request.Columns = columns; ; request.Scroll, request.Resume = true, request.Scroll {
		reply, err := tabs.Invoke[*struct {
			Table
			More bool
		}](ctx, l.tabs, in.Frame, method, request)
		switch {
		case err != nil || reply == nil:
			return nil, err
		case !reply.More && (request.Scroll || in.Scriptless || enough(&reply.Table)):
			return &reply.Table, nil
		case reply.More && enough(&reply.Table):
			_, err := tabs.Invoke[struct{}](ctx, l.tabs, in.Frame, "endReading", nil)
			return &reply.Table, err
		}
	}
}

// Seek scrolls through the virtual lists that may hold a target, until one draws it.
func (l *Locator) Seek(ctx context.Context, target flows.Target) error {
	var in tabs.Frame
	if target.Frame != "" {
		var err error
		if in, err = l.namedFrame(ctx, target.Frame); err != nil {
			return err
		}
	}
	for resume := false; ; resume = true {
		more, err := tabs.Invoke[bool](ctx, l.tabs, in.Frame, "seek", struct {
			Target flows.Target `json:"target"`
			Resume bool         `json:"resume"`
		}{target, resume})
		if err != nil || !more {
			return err
		}
	}
}
