package api

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"cuemux/orchestrator/internal/rules"
)

func TestEveryRequestCanTravel(t *testing.T) {
	paths, _ := filepath.Glob("*.go")
	found := 0
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, isType := node.(*ast.TypeSpec); isType && embedsEffect(spec) {
				found++
				if _, err := Decode(spec.Name.Name, []byte("{}")); err != nil {
					t.Errorf("list it in request.go: %v", err)
				}
			}
		}
	}
	if found != len(requests) {
		t.Errorf("%d requests are declared, and %d listed", found, len(requests))
	}
}

func embedsEffect(spec *ast.TypeSpec) bool {
	fields, isStruct := spec.Type.(*ast.StructType)
	return isStruct && slices.ContainsFunc(fields.Fields.List, func(field *ast.Field) bool {
		generic, _ := field.Type.(*ast.IndexExpr)
		if generic == nil {
			return false
		}
		name, _ := generic.X.(*ast.Ident)
		return name != nil && slices.Contains([]string{"reads", "acts", "runs"}, name.Name)
	})
}

// JSON drops both of two embedded fields that have one name, without an error.
func TestNoFieldOfARequestHidesAnother(t *testing.T) {
	for _, request := range requests {
		seen := map[string]bool{}
		var visit func(reflect.Type)
		visit = func(kind reflect.Type) {
			for field := range kind.Fields() {
				if field.Anonymous && field.Type.Kind() == reflect.Struct {
					visit(field.Type)
					continue
				} else if seen[field.Name] {
					t.Errorf("%s has two fields named %s", KindOf(request), field.Name)
				}
				seen[field.Name] = true
			}
		}
		visit(reflect.TypeOf(request).Elem())
	}
}

func TestAForwardedPolicyKeepsItsRulesButNoApproval(t *testing.T) {
	sets, err := rules.OfSettings("config.toml", nil, []string{"ship prod *"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	policy := Policy{Resolved: true, Rules: sets, Approved: true}
	text, err := json.Marshal(Call{Forwarded: &policy, Policy: policy})
	var arrived Call
	if err != nil || json.Unmarshal(text, &arrived) != nil {
		t.Fatalf("%v: %s", err, text)
	}
	verdict := rules.Check(rules.Script{Text: "ship prod now"}, arrived.Forwarded.Rules...)
	if verdict.Decision != rules.Deny || arrived.Forwarded.Approved || arrived.Policy.Resolved {
		t.Errorf("%s arrived as %+v, with the verdict %+v", text, arrived, verdict)
	}
}
