package driver

import "github.com/mxschmitt/playwright-go"

// PressMouse presses a button where the pointer is, or lets it go. count is 2 for the second press of a double click.
func (p Page) PressMouse(down, right bool, count int) error {
	button := Click{Right: right}.button()
	if down {
		return typed(p.page.Mouse().Down(playwright.MouseDownOptions{Button: button, ClickCount: &count}))
	}
	return typed(p.page.Mouse().Up(playwright.MouseUpOptions{Button: button, ClickCount: &count}))
}

// HoldKeys presses or lets go of the keys that a click holds.
func (p Page) HoldKeys(down bool, how Click) error {
	move := p.page.Keyboard().Up
	if down {
		move = p.page.Keyboard().Down
	}
	for _, key := range how.modifiers() {
		if err := move(string(key)); err != nil {
			return typed(err)
		}
	}
	return nil
}

// Wheel turns the mouse's wheel by so many pixels.
func (p Page) Wheel(by Point) error { return typed(p.page.Mouse().Wheel(by.X, by.Y)) }

// OnFileChooser keeps all the tab's file choosers from showing, and reports each on a goroutine of its own.
func (p Page) OnFileChooser(handle func(FileChooser)) {
	p.page.OnFileChooser(func(chooser playwright.FileChooser) { go handle(FileChooser{chooser}) })
}
