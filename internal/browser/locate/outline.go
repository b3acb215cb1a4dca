package locate

import (
	"context"
	"errors"
	"strings"
	"unicode/utf16"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/match/aria"
)

const (
	maxTreeNodes    = 20_000
	maxOutlineBytes = 200_000
	maxText         = 200_000 // UTF-16 units of each document, as in look.js
)

// Tree is the accessibility tree of a page or an element, with its open shadow roots and visible frames.
type Tree struct {
	Nodes []*aria.Node
	Text  string // as rendered, each frame's on a line of its own
	Room  int    // how many more nodes it could have had; none means that it may be cut short
}

// IsCut says whether some of the text may be missing.
func (t Tree) IsCut() bool { return t.Room <= 0 || len(utf16.Encode([]rune(t.Text))) >= maxText }

// Outline gives a bounded ARIA outline of the target, or of the page if that is
// nil, and its rendered text. Neither has the values of fields, or secrets.
func (l *Locator) Outline(ctx context.Context, target *flows.Target) (outline, text string, err error) {
	return l.outline(ctx, target, treeRequest{})
}

func (l *Locator) outline(ctx context.Context, target *flows.Target, request treeRequest) (outline, text string, err error) {
	var tree Tree
	err = l.settle.Retry(ctx, func() (err error) {
		tree, err = l.tree(ctx, target, request)
		return err
	})
	if err != nil {
		return "", "", err
	}
	if request.Explore {
		tree.Nodes = aria.Terse(tree.Nodes)
	}
	aria.ShowValues(tree.Nodes, l.tabs.Text.Redactor.Header)
	outline = aria.Outline(tree.Nodes, maxOutlineBytes, l.tabs.Text.Redactor.String)
	if tree.Room <= 0 {
		outline += "\n# the page goes on"
	}
	return outline, l.tabs.Text.Redactor.String(tree.Text), nil
}

// Tree looks once at the target, or at the page if that is nil. Its errors are for Retry.
func (l *Locator) Tree(ctx context.Context, target *flows.Target, withValues bool) (Tree, error) {
	return l.tree(ctx, target, treeRequest{Values: withValues})
}

// SeenTree is Tree, with only the text that a person could see.
func (l *Locator) SeenTree(ctx context.Context, target *flows.Target) (Tree, error) {
	return l.tree(ctx, target, treeRequest{Seen: true})
}

func (l *Locator) tree(ctx context.Context, target *flows.Target, request treeRequest) (Tree, error) {
	request.OfHeld, request.Room = target != nil, maxTreeNodes
	if target == nil {
		if err := l.tabs.NeedPage(); err != nil {
			return Tree{}, err
		}
		return l.treeOf(ctx, tabs.Main, request)
	}
	in, err := l.hold(ctx, Query{Target: *target, Search: Search{Single: true, ByLabel: request.Explore}})
	if err != nil {
		return Tree{}, err
	}
	return l.treeOf(ctx, in.Frame, request)
}

// hold has the page runtime hold the one element that a query matches, and says in which frame.
func (l *Locator) hold(ctx context.Context, query Query) (tabs.Frame, error) {
	match, err := l.Look(ctx, query)
	if err == nil && match.Count != 1 {
		err = l.Unmatched(query, match)
	}
	return match.In, err
}

type treeRequest struct {
	OfHeld   bool `json:"ofHeld"`
	Values   bool `json:"values"`
	Seen     bool `json:"seen"`
	Explore  bool `json:"explore"`
	Backdrop bool `json:"backdrop"`
	Room     int  `json:"room"`
}

func (l *Locator) treeOf(ctx context.Context, in driver.Frame, request treeRequest) (Tree, error) {
	tree, err := tabs.Invoke[*Tree](ctx, l.tabs, in, "ariaTree", request)
	if err != nil {
		return Tree{}, err
	} else if tree == nil {
		return Tree{}, ErrChanged
	}
	for _, node := range frameNodes(tree.Nodes) {
		child := l.contentFrame(ctx, in, node.Frame)
		if child.IsZero() { // it has gone, or has yet to load
			if err = errors.Join(l.tabs.Err(), ctx.Err()); err != nil {
				return Tree{}, err
			}
			continue
		}
		request.OfHeld, request.Room = false, tree.Room
		inner, err := l.treeOf(ctx, child, request)
		if errors.Is(err, tabs.ErrFrameGone) {
			continue
		} else if err != nil {
			return Tree{}, err
		}
		node.Children, tree.Room, tree.Text = inner.Nodes, inner.Room, strings.TrimSpace(tree.Text+"\n"+inner.Text)
	}
	return *tree, nil
}

func frameNodes(nodes []*aria.Node) (frames []*aria.Node) {
	for _, node := range nodes {
		if node.Frame > 0 {
			frames = append(frames, node)
		}
		frames = append(frames, frameNodes(node.Children)...)
	}
	return frames
}

// contentFrame gives the frame that the last tree of parent numbered, or none.
func (l *Locator) contentFrame(ctx context.Context, parent driver.Frame, number int) driver.Frame {
	var child driver.Frame
	if _, err := tabs.Invoke[struct{}](ctx, l.tabs, parent, "holdFrame", number); err == nil {
		document, _, _ := l.tabs.Document(parent).Child(ctx, heldScript, nil) // one that fails has gone
		child = document.Frame()
	}
	return child
}
