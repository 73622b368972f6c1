// Package transcript reads an agent's answers from the files in which the agent
// keeps its conversations. A screen shows an answer rendered and cut; these files
// hold it as the model wrote it.
//
// It promises:
//   - no wrong answer. The formats are internal to the agents, so whatever is
//     missing, damaged, unknown or ambiguous gives a zero [Turn], and the caller
//     falls back on the screen;
//   - a turn is tied to its dispatch by the prompt's text, and a file to its tab
//     by the agent's process or else by the screen (owner.go);
//   - only what was appended since the last call is read (reader.go).
//
// Read agent.go first, then turn.go. To add an agent, write one file like pi.go
// and name its format in the agent's profile.
package transcript
