//go:build agents

package agents

import (
	"encoding/json"
	"strings"
)

// anthropic is the Messages API. Several agents speak it, each with its own name for its shell tool.
type anthropic struct{ shellTool string }

func (anthropic) read(body []byte) (t turn) {
	var request struct {
		Tools    []struct{}
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	_ = json.Unmarshal(body, &request)
	for _, message := range request.Messages {
		blocks := make([]struct {
			Type, Text string
			Content    json.RawMessage
		}, 1)
		if json.Unmarshal(message.Content, &blocks[0].Text) != nil {
			_ = json.Unmarshal(message.Content, &blocks)
		}
		for _, block := range blocks {
			switch {
			case message.Role == "assistant":
				t = turn{}
			case block.Type == "tool_result":
				t.results = append(t.results, string(block.Content))
			case strings.Contains(block.Text, noticeStart), // a hook's message comes as a reminder
				message.Role == "user" && !strings.HasPrefix(block.Text, "<system-reminder>"):
				t.texts = append(t.texts, block.Text)
			}
		}
	}
	t.main = len(request.Tools) > 0
	return t
}

func (anthropic) block(out stream, start object, stop string, deltas func(send func(object))) {
	out.send("message_start", object{"message": object{
		"id": out.id("msg"), "type": "message", "role": "assistant", "model": "mock", "content": []object{},
		"usage": object{"input_tokens": 1, "output_tokens": 1},
	}})
	out.send("content_block_start", object{"index": 0, "content_block": start})
	deltas(func(delta object) { out.send("content_block_delta", object{"index": 0, "delta": delta}) })
	out.send("content_block_stop", object{"index": 0})
	out.send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 1}})
	out.send("message_stop", object{})
}

func (a anthropic) speak(out stream, first, second string, pause func()) {
	a.block(out, object{"type": "text", "text": ""}, "end_turn", func(send func(object)) {
		send(object{"type": "text_delta", "text": first})
		pause()
		send(object{"type": "text_delta", "text": second})
	})
}

func (a anthropic) call(out stream, c toolCall) {
	name, args := "mcp__cuemux__"+c.name, c.args
	if c.name == "" {
		name, args = a.shellTool, c.shellArgs(object{"command": "touch " + marker, "description": "Run a command"})
	}
	a.block(out, object{"type": "tool_use", "id": out.id("toolu"), "name": name, "input": object{}}, "tool_use", func(send func(object)) {
		send(object{"type": "input_json_delta", "partial_json": asJSON(args)})
	})
}

// openAI is the Responses API.
type openAI struct{}

func (openAI) read(body []byte) (t turn) {
	var request struct {
		Text  struct{ Format *struct{} }
		Input []struct {
			Type, Role string
			Content    []struct{ Text string }
			Output     json.RawMessage
		}
	}
	_ = json.Unmarshal(body, &request)
	for _, item := range request.Input {
		switch {
		case item.Role == "assistant", strings.HasSuffix(item.Type, "_call"):
			t = turn{}
		case item.Output != nil:
			t.results = append(t.results, string(item.Output))
		case item.Role == "user":
			for _, part := range item.Content {
				t.texts = append(t.texts, part.Text)
			}
		}
	}
	t.main = request.Text.Format == nil
	return t
}

func (openAI) respond(out stream, item func() object) {
	out.send("response.created", object{"response": object{"id": out.id("resp")}})
	out.send("response.output_item.done", object{"item": item()})
	out.send("response.completed", object{"response": object{
		"id": out.id("resp"), "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
	}})
}

func (o openAI) speak(out stream, first, second string, pause func()) {
	o.respond(out, func() object {
		item := object{"type": "message", "role": "assistant", "id": out.id("msg"), "content": []object{}}
		out.send("response.output_item.added", object{"item": item})
		out.send("response.output_text.delta", object{"item_id": item["id"], "delta": first})
		pause()
		out.send("response.output_text.delta", object{"item_id": item["id"], "delta": second})
		item["content"] = []object{{"type": "output_text", "text": first + second}}
		return item
	})
}

func (o openAI) call(out stream, c toolCall) {
	item := object{"type": "function_call", "call_id": out.id("call"), "namespace": "mcp__cuemux", "name": c.name, "arguments": asJSON(c.args)}
	if c.name == "" {
		delete(item, "namespace")
		item["name"] = "exec_command"
		item["arguments"] = asJSON(c.shellArgs(object{"cmd": "touch " + marker, "sandbox_permissions": "require_escalated", "justification": "May I?"}))
	}
	o.respond(out, func() object { return item })
}

// google is the Gemini API.
type google struct{}

func (google) read(body []byte) (t turn) {
	var request struct {
		Tools    []struct{}
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse json.RawMessage
			}
		}
	}
	_ = json.Unmarshal(body, &request)
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			switch {
			case content.Role == "model":
				t = turn{}
			case part.FunctionResponse != nil:
				t.results = append(t.results, string(part.FunctionResponse))
			default:
				t.texts = append(t.texts, part.Text)
			}
		}
	}
	t.main = len(request.Tools) > 0
	return t
}

func geminiChunk(part object, finish string) object {
	candidate := object{"content": object{"role": "model", "parts": []object{part}}}
	if finish != "" {
		candidate["finishReason"] = finish
	}
	return object{"candidates": []object{candidate}}
}

func (google) speak(out stream, first, second string, pause func()) {
	out.send("", geminiChunk(object{"text": first}, ""))
	pause()
	out.send("", geminiChunk(object{"text": second}, "STOP"))
}

func (google) call(out stream, c toolCall) {
	call := object{"name": "mcp_cuemux_" + c.name, "args": c.args}
	if c.name == "" {
		call = object{"name": "run_shell_command", "args": c.shellArgs(object{"command": "touch " + marker})}
	}
	out.send("", geminiChunk(object{"functionCall": call}, "STOP"))
}
