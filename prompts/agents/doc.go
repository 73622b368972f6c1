// Package agents reads coding agents from the outside: which one a process is,
// what state its screen shows, and which part of the screen answers a message.
//
// All of it is pure. What differs between agents is data, in profiles.toml,
// which a user's file can override. It errs on the safe side: a screen on which no input
// box is found is never idle, so nobody presses Return on it.
//
// Read profiles.toml first, then view.go.
package agents
