package texts

import (
	"reflect"
	"strings"
	"testing"
)

func TestEveryTextIsChangedInACopy(t *testing.T) {
	type Inner struct{ Text string }
	type outer struct {
		Inner
		Pointer *Inner
		List    []Inner
		Bytes   []byte
		Table   map[string]*string
		Any     any
		Nil     *Inner
		private string
	}
	build := func(text string) outer {
		return outer{Inner{text}, &Inner{text}, []Inner{{"B"}, {text}}, []byte(text), map[string]*string{"k": &text}, &Inner{text}, nil, "a"}
	}
	given := build("a")
	if got := Map(given, strings.ToUpper); !reflect.DeepEqual(got, build("A")) || !reflect.DeepEqual(given, build("a")) {
		t.Errorf("%+v became %+v", given, got)
	}
}
