package aria

import (
	"slices"
	"strings"
	"unicode"
)

// Terse leaves out what a reader of an outline would have to read twice: a text that only names the field
// beside it, a wrapper round one control, and the parts of a control that its name holds. Icon fonts' signs go too.
func Terse(nodes []*Node) (kept []*Node) {
	for _, n := range nodes {
		n.Name = strings.TrimFunc(n.Name, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Co, r) })
	}
	for i, n := range nodes {
		names := func(other *Node) bool {
			return other.isField() && other.Role != "button" && withoutSigns(other.Name) == withoutSigns(n.Name)
		}
		if n.Children = Terse(n.Children); n.isNamedByContent() && !slices.ContainsFunc(n.Children, n.lacks) {
			n.Children = nil
		}
		switch {
		case n.Role == textRole && (n.Name == "" || slices.ContainsFunc(nodes[max(i-1, 0):min(i+2, len(nodes))], names)):
		case n.isWrapper():
			kept = append(kept, n.Children...)
		default:
			kept = append(kept, n)
		}
	}
	return kept
}

func withoutSigns(label string) string { return strings.TrimRight(label, " :*") }

// A combobox's content is what has been chosen in it.
func (n *Node) isNamedByContent() bool {
	return n.Role == "heading" || n.Role != "combobox" && slices.Contains(controlRoles, n.Role)
}

// lacks says whether a part of n is more than some of its name.
func (n *Node) lacks(part *Node) bool {
	plain := slices.Contains([]string{textRole, "img", "paragraph"}, part.Role) && len(part.States) == 0
	return !plain || !strings.Contains(n.Name, part.Name) || slices.ContainsFunc(part.Children, n.lacks)
}

func (n *Node) isWrapper() bool {
	if n.Name != "" || len(n.States) > 0 || len(n.Children) != 1 {
		return false
	}
	return n.Role == "paragraph" && n.Children[0].isField() || n.Role == "listitem" && n.Children[0].Role == "link"
}
