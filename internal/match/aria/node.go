// Package aria writes an accessibility tree as an outline, and matches a tree
// against an outline that a person wrote, in the style of Playwright's ARIA snapshots.
package aria

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// textRole is the role of a run of text, which is the node's name.
const textRole = "text"

// Node is an element with a role, or a run of text.
type Node struct {
	Role, Name string
	States     []string // such as "checked" and "level=2"
	URL        string   // of a link, as written in the page
	Value      string   // of a field; see ShowValues
	Frame      int      // the page's number for a frame, from 1
	Children   []*Node
}

// maxName is how many characters of a name or text an outline shows.
const maxName = 300

// Outline writes nodes as indented lines, of about limit bytes at most, and ends
// by counting what it left out. mask sees each text before it is cut.
func Outline(nodes []*Node, limit int, mask func(string) string) string {
	var out strings.Builder
	omitted := 0
	var write func(nodes []*Node, indent string)
	write = func(nodes []*Node, indent string) {
		for _, n := range nodes {
			line, below := n.line(mask)
			if omitted > 0 || out.Len()+len(indent)+len(line) > limit {
				omitted++
			} else {
				out.WriteString(indent + "- " + line + "\n")
			}
			write(below, indent+"  ")
		}
	}
	write(nodes, "")
	if omitted > 0 {
		fmt.Fprintf(&out, "# %d more lines are left out\n", omitted)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// line words the node, and gives the children that need lines of their own.
func (n *Node) line(mask func(string) string) (line string, below []*Node) {
	if n.Role == textRole {
		return strings.Join(append([]string{textRole}, bracketed(n.States, mask)...), " ") + ": " + scalar(cut(mask(n.Name))), nil
	}
	line = n.Role
	if n.Name != "" && (n.Role != "row" || len(n.Children) == 0) { // a row's name only repeats its cells
		line += " " + strconv.Quote(cut(mask(n.Name)))
	}
	line = strings.Join(append([]string{line}, bracketed(n.States, mask)...), " ")
	switch {
	case len(n.Children) == 0:
		return line, nil
	case len(n.Children) == 1 && n.Children[0].Role == textRole && len(n.Children[0].States) == 0:
		return line + ": " + scalar(cut(mask(n.Children[0].Name))), nil
	}
	return line + ":", n.Children
}

func bracketed(states []string, mask func(string) string) (words []string) {
	for _, state := range states {
		words = append(words, "["+mask(state)+"]")
	}
	return words
}

// scalar quotes a text that would otherwise be read as a pattern or as quoted.
func scalar(text string) string {
	if text == "" || strings.ContainsAny(text[:1], `/"'`) {
		return strconv.Quote(text)
	}
	return text
}

func cut(text string) string {
	if utf8.RuneCountInString(text) <= maxName {
		return text
	}
	return string([]rune(text)[:maxName]) + "…"
}

// text is all that the node says: its children's text, or else its name.
func (n *Node) text() string {
	if len(n.Children) == 0 {
		return n.Name
	}
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = child.text()
	}
	return strings.Join(parts, " ")
}
