package mcpserver

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// clipLines cuts an outline after a whole line.
func clipLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := max(strings.LastIndexByte(text[:limit], '\n'), 0)
	return fmt.Sprintf("%s\n# %d more lines; get_page_snapshot takes a target or a query", text[:end], strings.Count(text[end:], "\n"))
}

// furniture matches the first line of what a site has on every page.
var furniture = regexp.MustCompile(`^ *- (banner|navigation|complementary|contentinfo)( ".*")?:$`)

// repeated matches the first line of what a page may have hundreds of.
var repeated = regexp.MustCompile(`^ *- (row|listitem|option|treeitem|article)\b`)

// contentFirst is clipLines for a whole page. Its menus and sidebars give way, and then the ends of its
// long tables and lists, before anything that follows them does.
func contentFirst(outline string, limit int) string {
	lines := withShortLists(withoutFurniture(strings.Split(outline, "\n"), limit), limit)
	return clipLines(strings.Join(lines, "\n"), limit)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// endOf gives the place of the first line that is no part of line i.
func endOf(lines []string, i int) int {
	end := i + 1
	for end < len(lines) && indentOf(lines[end]) > indentOf(lines[i]) {
		end++
	}
	return end
}

func bytesOf(lines []string) (size int) {
	for _, line := range lines {
		size += len(line) + 1
	}
	return size
}

// withoutFurniture leaves out the largest first, until the rest fits.
func withoutFurniture(lines []string, limit int) []string {
	for size := bytesOf(lines); size > limit; {
		var start, end, largest int
		for i, line := range lines {
			if !furniture.MatchString(line) {
				continue
			}
			if next := endOf(lines, i); bytesOf(lines[i+1:next]) > largest {
				start, end, largest = i, next, bytesOf(lines[i+1:next])
			}
		}
		if size -= largest; largest < limit/20 || size < limit/20 { // it is too small to matter, or is all that the page has
			break
		}
		lines = slices.Replace(lines, start, end, fmt.Sprintf("%s # %d lines are left out", lines[start], end-start-1))
	}
	return lines
}

// withShortLists gives every list the same room, as much as still fits. So short ones stay whole.
func withShortLists(lines []string, limit int) []string {
	if bytesOf(lines) <= limit {
		return lines
	}
	const least = 250
	more := sort.Search(limit, func(n int) bool { return bytesOf(firstItems(lines, least+n+1)) > limit })
	return firstItems(lines, least+more)
}

// firstItems cuts each run of like items once it has filled its room, in bytes, and counts the rest. An item that is selected stays.
func firstItems(lines []string, room int) (kept []string) {
	for i := 0; i < len(lines); {
		start := repeated.FindString(lines[i])
		if start == "" {
			kept, i = append(kept, lines[i]), i+1
			continue
		}
		cut := 0
		for first := len(kept); i < len(lines) && repeated.FindString(lines[i]) == start; {
			end := endOf(lines, i)
			if cut == 0 && bytesOf(kept[first:]) < room || strings.Contains(lines[i], "[selected]") {
				kept = append(append(kept, lines[i]), firstItems(lines[i+1:end], room)...)
			} else {
				cut++
			}
			i = end
		}
		if cut > 0 {
			kept = append(kept, fmt.Sprintf("%s# %d more like that", strings.Repeat(" ", indentOf(start)), cut))
		}
	}
	return kept
}
