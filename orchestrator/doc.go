// Package orchestrator holds the rules for running commands.
package orchestrator
