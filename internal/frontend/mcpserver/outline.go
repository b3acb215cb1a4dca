package mcpserver

import (
	"fmt"
	"regexp"
	"slices"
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

// contentFirst is clipLines for a whole page. Its menus and sidebars give way, the largest first, before its content does.
func contentFirst(outline string, limit int) string {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	lines := strings.Split(outline, "\n")
	for size := len(outline); size > limit; {
		var start, end, largest int
		for i, line := range lines {
			if !furniture.MatchString(line) {
				continue
			}
			next, inside := i+1, 0
			for ; next < len(lines) && indent(lines[next]) > indent(line); next++ {
				inside += len(lines[next]) + 1
			}
			if inside > largest {
				start, end, largest = i, next, inside
			}
		}
		if size -= largest; largest < limit/20 || size < limit/20 { // it is too small to matter, or is all that the page has
			break
		}
		lines = slices.Replace(lines, start, end, fmt.Sprintf("%s # %d lines are left out", lines[start], end-start-1))
	}
	return clipLines(strings.Join(lines, "\n"), limit)
}
