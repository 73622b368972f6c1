// Package mcpserver is cuemux's face towards agents: the MCP tools on stdio.
//
// Each tool_*.go file holds one tool: its name, description, arguments and a
// thin handler that makes one request of package api. groups.go lists them. For all of
// them, this package promises:
//   - results are text, and a failed call keeps its tool's result shape;
//   - arguments are read leniently, but a tool that acts refuses one that it does not know;
//   - no call blocks another, and each can be cancelled.
package mcpserver
