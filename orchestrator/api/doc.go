// Package api is what a face and a machine say to each other.
//
// A face (the MCP server, the command line, the dashboard) turns its input into a
// [Request], and gives it to a [Machine] with a [Call], which says who asks. It
// turns the result into text. Requests and results are plain data, so the same
// ones travel to a host as JSON.
//
// To add a request, declare it beside its kin, list it in request.go, and give it
// a case in orchestrator.Local.
package api
