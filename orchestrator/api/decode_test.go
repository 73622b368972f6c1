package api

import (
	"bytes"
	"encoding/json"
	"testing"
)

// What one side decodes, it can send on, and the next side reads the same.
func FuzzDecode(f *testing.F) {
	for i, request := range requests {
		empty, _ := Decode(KindOf(request), []byte("{}"))
		data, _ := json.Marshal(empty)
		f.Add(uint8(i), data)
	}
	f.Fuzz(func(t *testing.T, number uint8, data []byte) {
		kind := KindOf(requests[int(number)%len(requests)])
		request, err := Decode(kind, data)
		if _, _ = request.DecodeResult(data); err != nil {
			return
		}
		if addressed, ok := request.(Addressed); ok {
			addressed.Named()
		}
		first, err := json.Marshal(request)
		if err != nil {
			t.Fatal(err)
		}
		again, err := Decode(kind, first)
		if second, _ := json.Marshal(again); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%s became %s: %v", first, second, err)
		}
	})
}
