// Package prompts turns bytes, screens and process facts into meaning. All of
// it is pure: nothing here reads a file, a process or the clock.
package prompts
