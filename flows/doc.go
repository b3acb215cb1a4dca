// Package flows is Verifyflow's plain data: what to do in a browser ([Flow],
// [Step], [Target], [Ticket]) and what came of it ([Result]).
//
// Gherkin, Go and JSON all become these values. The package has no behaviour
// beyond JSON and formatting; package steps builds steps, and package
// verifytest runs flows.
package flows
