package aria

import (
	"slices"
	"strconv"
	"strings"
)

// Difference is what tells a later tree from an earlier one. Its texts are masked, and not cut.
type Difference struct {
	// Came and Went have texts, and alerts and dialogs in the words of an outline.
	// If no text went, Went has the controls that did, and a menu or list box stands for its options.
	Came, Went []string
	// States has each control whose states have changed, with those that it has now.
	States []string
}

var (
	controlRoles = strings.Fields("button link textbox searchbox combobox spinbutton slider checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem")
	// lineRoles are read as one text, whatever they hold.
	lineRoles = strings.Fields("heading paragraph row alert status")
)

// reading is a tree as flat lists.
type reading struct {
	mask     func(string) string
	texts    []string
	controls map[string][]string // the states of each, by role and name
	order    []string
	listed   []string // the controls and menus, by role and name
}

func read(nodes []*Node, mask func(string) string) *reading {
	r := &reading{mask: mask, controls: map[string][]string{}}
	r.add(nodes, false)
	r.list(nodes)
	return r
}

func (r *reading) nameOf(n *Node) string {
	return strings.TrimSuffix(n.Role+" "+strconv.Quote(r.mask(n.Name)), ` ""`)
}

func (r *reading) list(nodes []*Node) {
	for _, n := range nodes {
		if n.Role == "menu" || n.Role == "listbox" || slices.Contains(controlRoles, n.Role) {
			r.listed = append(r.listed, r.nameOf(n))
		} else {
			r.list(n.Children)
		}
	}
}

func (r *reading) add(nodes []*Node, told bool) {
	for _, n := range nodes {
		inner := told
		switch {
		case slices.Contains(controlRoles, n.Role):
			name := r.nameOf(n)
			if r.controls[name] == nil {
				r.order = append(r.order, name)
			}
			r.controls[name], inner = append(r.controls[name], r.mask(strings.Join(n.States, ", "))), true
		case n.Role == "dialog" || n.Role == "alertdialog":
			r.texts = append(r.texts, n.Role+" "+strconv.Quote(r.mask(n.Name)))
		case told:
		case n.Role == "alert" && strings.TrimSpace(n.text()) != "":
			r.texts, inner = append(r.texts, "alert: "+r.mask(n.text())), true
		case len(n.Children) == 0 || slices.Contains(lineRoles, n.Role) && !slices.ContainsFunc(n.Children, (*Node).isField):
			if text := strings.TrimSpace(n.text()); text != "" {
				r.texts = append(r.texts, r.mask(text))
			}
			inner = true
		}
		r.add(n.Children, inner)
	}
}

func (n *Node) isField() bool { return n.Role != "link" && slices.Contains(controlRoles, n.Role) }

// Diff compares two trees. What has only moved is no difference.
func Diff(before, after []*Node, mask func(string) string) Difference {
	then, now := read(before, mask), read(after, mask)
	d := Difference{Came: without(now.texts, then.texts), Went: without(then.texts, now.texts)}
	if len(d.Went) == 0 {
		d.Went = counted(without(then.listed, now.listed))
	}
	for _, name := range now.order {
		if len(then.controls[name]) != len(now.controls[name]) {
			continue
		}
		for i, states := range now.controls[name] {
			if old := then.controls[name][i]; states == "" && old != "" {
				d.States = append(d.States, name+" [no longer "+old+"]")
			} else if states != old {
				d.States = append(d.States, name+" ["+states+"]")
			}
		}
	}
	d.States = counted(d.States)
	return d
}

// counted gives each text once, with how often it stands if that is more.
func counted(texts []string) (once []string) {
	counts := map[string]int{}
	for _, text := range texts {
		if counts[text]++; counts[text] == 1 {
			once = append(once, text)
		}
	}
	for i, text := range once {
		if counts[text] > 1 {
			once[i] += " ×" + strconv.Itoa(counts[text])
		}
	}
	return once
}

// without takes each of others out of texts once.
func without(texts, others []string) (rest []string) {
	counts := map[string]int{}
	for _, text := range others {
		counts[text]++
	}
	for _, text := range texts {
		if counts[text]--; counts[text] < 0 {
			rest = append(rest, text)
		}
	}
	return rest
}

// ShowValues has an outline of nodes show their values. mask is given each field's name and value.
func ShowValues(nodes []*Node, mask func(name, value string) string) {
	for _, n := range nodes {
		if n.Value != "" {
			n.States = append(n.States, "value="+strconv.Quote(cut(mask(n.Name, n.Value))))
		}
		ShowValues(n.Children, mask)
	}
}
