package mcpserver

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
)

type sampleArgs struct {
	Pane  string         `arg:"pane" default:"0"`
	Count int            `arg:"count" min:"1"`
	Wait  *time.Duration `arg:"wait"`
	On    bool           `arg:"on"`
	List  []string       `arg:"list"`
	Tier  string         `arg:"tier" enum:"auto,crlf"`
}

func bindJSON(text string) (args sampleArgs, err error) {
	var given map[string]any
	if err = json.Unmarshal([]byte(text), &given); err == nil {
		err = bind(&args, given)
	}
	return args, err
}

func TestArgumentsAreCoerced(t *testing.T) {
	for text, want := range map[string]sampleArgs{
		`{"pane":null,"wait":null}`:                  {Pane: "0"},
		`{"pane":3,"count":" 7","on":"True"}`:        {Pane: "3", Count: 7, On: true},
		`{"wait":"1.5","on":1,"tier":"CRLF"}`:        {Pane: "0", Wait: new(1500 * time.Millisecond), On: true, Tier: "crlf"},
		`{"wait":0,"list":"C-c"}`:                    {Pane: "0", Wait: new(time.Duration(0)), List: []string{"C-c"}},
		`{"wait":"2m","list":"[\"a\",\"b\"]"}`:       {Pane: "0", Wait: new(2 * time.Minute), List: []string{"a", "b"}},
		`{"count":2.0,"list":{"B":2,"A":"x"}}`:       {Pane: "0", Count: 2, List: []string{"A=x", "B=2"}},
		`{"pane":12345678,"list":["[\"",1],"x":"y"}`: {Pane: "12345678", List: []string{`["`, "1"}},
	} {
		if got, err := bindJSON(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestABadArgumentIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"count":2.9}`: "count: \"2.9\" is not a whole", `{"count":0}`: "1 or more", `{"wait":-1}`: "wait: -1 is negative",
		`{"wait":"NaN"}`: "not a time", `{"on":"maybe"}`: "neither true", `{"pane":[1]}`: "pane: give one value",
		`{"list":[[1]]}`: "list of strings", `{"tier":"x"}`: "auto, crlf",
	} {
		if _, err := bindJSON(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"pane":3,"count":"7","wait":"1e99d","on":"t","list":{"A":1},"tier":"auto"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if args, err := bindJSON(text); err == nil && (args.Count < 0 || args.Wait != nil && *args.Wait < 0) {
			t.Errorf("%s gave %+v", text, args)
		}
	})
}
