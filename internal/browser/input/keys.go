package input

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/verifyflow/verifyflow/internal/syntax/diag"
)

var modifierKeys = []string{"Shift", "Control", "Alt", "Meta", "ControlOrMeta"}

var keyNames = sync.OnceValue(func() []string {
	names := strings.Fields(`Enter Tab Escape Space Backspace Delete Insert Home End PageUp PageDown
		ArrowUp ArrowDown ArrowLeft ArrowRight CapsLock NumLock ScrollLock Pause PrintScreen ContextMenu
		Backquote Minus Equal Backslash BracketLeft BracketRight Semicolon Quote Comma Period Slash
		NumpadEnter NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal
		ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight MetaLeft MetaRight`)
	for n := 1; n <= 12; n++ {
		names = append(names, "F"+strconv.Itoa(n))
	}
	for n := range 10 {
		names = append(names, "Digit"+strconv.Itoa(n), "Numpad"+strconv.Itoa(n))
	}
	for letter := 'A'; letter <= 'Z'; letter++ {
		names = append(names, "Key"+string(letter))
	}
	return append(names, modifierKeys...)
})

var keyAliases = map[string]string{
	"ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "esc": "Escape", "return": "Enter", "del": "Delete",
	"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight", "spacebar": "Space", "plus": "+",
}

// Key checks a key or chord such as "ctrl+shift+k", and spells it as the browser does.
func Key(chord string) (string, error) {
	if chord == " " {
		return "Space", nil
	}
	parts := strings.Split(chord, "+")
	if n := len(parts); n > 1 && parts[n-1] == "" && strings.TrimSpace(parts[n-2]) == "" { // the key + itself
		parts = append(parts[:n-2], "+")
	}
	for i, part := range parts {
		name, err := keyName(strings.TrimSpace(part))
		if err != nil {
			return "", err
		}
		if i < len(parts)-1 && !slices.Contains(modifierKeys, name) {
			return "", fmt.Errorf("%q cannot be held down in %q; use %s", name, chord, strings.Join(modifierKeys, ", "))
		}
		parts[i] = name
	}
	// In a chord a letter names its key, and only Shift makes it a capital.
	if last := len(parts) - 1; last > 0 && len(parts[last]) == 1 {
		parts[last] = strings.ToLower(parts[last])
		if slices.Contains(parts[:last], "Shift") {
			parts[last] = strings.ToUpper(parts[last])
		}
	}
	return strings.Join(parts, "+"), nil
}

func keyName(written string) (string, error) {
	if len(written) == 1 && written[0] > ' ' && written[0] <= '~' {
		return written, nil
	}
	folded := strings.ToLower(strings.ReplaceAll(written, " ", ""))
	if name, ok := keyAliases[folded]; ok {
		return name, nil
	}
	if i := slices.IndexFunc(keyNames(), func(name string) bool { return strings.EqualFold(name, folded) }); i >= 0 {
		return keyNames()[i], nil
	}
	if name, near := diag.Nearest(written, keyNames()); near {
		return "", fmt.Errorf("unknown key %q; did you mean %q?", written, name)
	}
	return "", fmt.Errorf(`unknown key %q; name one such as "Enter", "ArrowDown" or "Control+a", or use "I type" for text`, written)
}

// Modifiers checks keys that are to be held down, such as "shift+ctrl", and gives their proper names.
func Modifiers(keys string) (string, error) {
	names := strings.Split(keys, "+")
	for i, key := range names {
		var err error
		if names[i], err = keyName(strings.TrimSpace(key)); err != nil || !slices.Contains(modifierKeys, names[i]) {
			return "", fmt.Errorf("%q cannot be held down; use %s", key, strings.Join(modifierKeys, ", "))
		}
	}
	return strings.Join(names, "+"), nil
}
