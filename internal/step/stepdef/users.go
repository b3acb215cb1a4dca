package stepdef

import (
	"context"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/settle"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// MaxUsers is how many users a flow may name.
const MaxUsers = 8

// ErrTooManyUsers refuses one more.
var ErrTooManyUsers = verdict.Errorf("a flow may name %d users at most; split it, or act as one of them again", MaxUsers)

// FirstUser stands for the user with whom a flow began, who may have no other name.
const FirstUser = "the first user"

// User is one of a flow's users, and says what that user's browser context starts from.
type User struct {
	Name           string
	Setup, Profile string // at most one
}

// UserOf gives the user whom a step that switches users names.
func UserOf(step flows.Step) User { return User{step.Name, step.Setup, step.Profile} }

// Key is the same for all spellings of a name.
func (u User) Key() string { return strings.ToLower(u.Name) }

type userWindow struct {
	User
	window *browser.Window
}

// AddUser gives the flow a user. The first one is current.
func (st *State) AddUser(user User, w *browser.Window) {
	var others []*settle.Tracker
	for _, other := range st.Windows() {
		others = append(others, other.Settle)
	}
	w.Settle.Join(others)
	for _, prepare := range st.preparers {
		prepare(w)
	}
	st.Checks.Windows = append(st.Checks.Windows, w)
	st.mu.Lock()
	st.users = append(st.users, userWindow{user, w})
	st.mu.Unlock()
	if len(others) == 0 {
		st.turnTo(w)
	}
}

// Windows lists the users' windows, in the order in which the users came. It is safe from any goroutine.
func (st *State) Windows() (windows []*browser.Window) {
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, user := range st.users {
		windows = append(windows, user.window)
	}
	return windows
}

// Prepare calls prepare with the window of each user, present and to come.
func (st *State) Prepare(prepare func(*browser.Window)) {
	st.preparers = append(st.preparers, prepare)
	for _, w := range st.Windows() {
		prepare(w)
	}
}

// EachUser makes each user current in turn, for visit: the present one first, and again afterwards.
func (st *State) EachUser(visit func(*browser.Window)) {
	present := st.Window
	defer st.turnTo(present)
	visit(present)
	for _, w := range st.Windows() {
		if w != present {
			st.turnTo(w)
			visit(w)
		}
	}
}

// User names the current user, or is "" while the flow has only one.
func (st *State) User() string { return st.Window.Journal().User() }

// Err says why some user's window can no longer be used, or is nil.
func (st *State) Err() error {
	for _, w := range st.Windows() {
		if err := w.Err(); err != nil {
			return w.Settle.Blame(err)
		}
	}
	return nil
}

func (st *State) turnTo(w *browser.Window) { st.Window, st.Checks.Window = w, w }

// ActAs makes a user current, and brings in one whom the flow has not named before.
func (st *State) ActAs(ctx context.Context, user User) error {
	i := slices.IndexFunc(st.users, func(known userWindow) bool { return known.Key() == user.Key() })
	if user.Key() == FirstUser { // a flow that begins by naming a user leaves its own window unused
		i = max(0, slices.IndexFunc(st.users, func(known userWindow) bool { return known.window.Tabs.HasPage() }))
	}
	switch {
	case i >= 0 && user.Setup+user.Profile != "" && (user.Setup != st.users[i].Setup || user.Profile != st.users[i].Profile):
		return verdict.Errorf("%q has a browser context already; name the setup or profile where the flow first acts as that user", user.Name)
	case i >= 0:
	case len(st.users) > MaxUsers:
		return ErrTooManyUsers
	default:
		w, err := st.NewWindow(ctx, user)
		if verdict.StatusOf(err) == flows.Error {
			return err
		} else if err != nil {
			return verdict.Errorf("%v", err)
		}
		i = len(st.users)
		st.AddUser(user, w)
	}
	st.turnTo(st.users[i].window)
	return st.Window.Err()
}
