// Package mcpserver is cuemux's face towards agents: the MCP tools on stdio.
//
// Each tool_*.go file holds one tool: its name, description, arguments and a
// thin handler that calls the orchestrator. groups.go lists them. For all of
// them, this package promises:
//   - results are text, and a failed call keeps its tool's result shape;
//   - arguments are read leniently, and a bad one is named in the error;
//   - no call blocks another, and each can be cancelled.
package mcpserver
