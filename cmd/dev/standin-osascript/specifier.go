package main

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"cuemux/cmd/dev/desktop"
)

// specifier is a description of objects, such as "tab 2 of window id 7". As in
// JavaScript for Automation, making one sends no event, and it is resolved
// afresh whenever it is used: so it may come to mean another object, or none.
type specifier struct {
	app string
	// class is "" for a plain value, and term is the last word of the description.
	class, term string
	// resolve returns an object or value, or nested lists of them.
	resolve func(*desktop.State) (any, error)
	// elements is set if it describes all the elements of a class.
	elements bool
}

// then describes what step gives for each of the objects.
func (p specifier) then(class, term string, step func(*desktop.State, any) (any, error)) specifier {
	return specifier{app: p.app, class: class, term: term, resolve: func(s *desktop.State) (any, error) {
		found, err := p.resolve(s)
		if err != nil {
			return nil, err
		}
		if found == nil {
			return nil, errNoObject
		}
		return each(found, func(object any) (any, error) { return step(s, object) })
	}}
}

// pick describes one of the elements.
func (p specifier) pick(missing error, chosen func(index int, element any) bool) specifier {
	return specifier{app: p.app, class: p.class, term: p.term, resolve: func(s *desktop.State) (any, error) {
		found, err := p.resolve(s)
		if err != nil {
			return nil, err
		}
		elements, _ := found.([]any)
		for i, element := range elements {
			if chosen(i, element) {
				return element, nil
			}
		}
		return nil, missing
	}}
}

func (p specifier) index(index int) specifier {
	return p.pick(errInvalidIndex, func(i int, _ any) bool { return i == index })
}

func (p specifier) byID(id any) specifier {
	get := dictionary[p.class].properties["id"].get
	return p.pick(errNoObject, func(_ int, element any) bool {
		if get == nil {
			return false
		}
		own, _ := get(nil, element)
		return own == id
	})
}

func (p specifier) all(class string) specifier {
	list := dictionary[p.class].elements[class]
	all := p.then(class, class, func(_ *desktop.State, object any) (any, error) { return list(object), nil })
	all.elements = true
	return all
}

func each(found any, f func(any) (any, error)) (any, error) {
	list, isList := found.([]any)
	if found == nil {
		return nil, nil
	} else if !isList {
		return f(found)
	}
	results := make([]any, len(list))
	for i, item := range list {
		var err error
		if results[i], err = each(item, f); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// specifier gives the script its view of p.
func (m *mac) specifier(p specifier) goja.Value {
	callable := m.ToValue(func() {}).ToObject(m.Runtime)
	return m.ToValue(m.NewProxy(callable, &goja.ProxyTrapConfig{
		Apply: func(*goja.Object, goja.Value, []goja.Value) goja.Value { return m.get(p) },
		Get:   func(_ *goja.Object, name string, _ goja.Value) goja.Value { return m.member(p, name) },
		GetIdx: func(_ *goja.Object, index int, _ goja.Value) goja.Value {
			if !p.elements {
				m.throw(errNotUnderstood)
			}
			return m.specifier(p.index(index))
		},
		Set: func(_ *goja.Object, name string, value, _ goja.Value) bool {
			term, property := lookUp(dictionary[p.class].properties, name)
			if property.set == nil {
				m.throw(errNotUnderstood)
			}
			m.get(p.then("", term, func(_ *desktop.State, object any) (any, error) {
				property.set(object, value.String())
				return nil, nil
			}))
			return true
		},
	}))
}

func (m *mac) member(p specifier, name string) goja.Value {
	class := dictionary[p.class]
	if builtIn := m.builtIn(p.app, name); builtIn != nil && p.term == "" {
		return m.ToValue(builtIn)
	}
	if name == "byId" && p.elements {
		return m.ToValue(func(id goja.Value) goja.Value { return m.specifier(p.byID(id.Export())) })
	}
	if singular, plural := strings.CutSuffix(name, "s"); plural && class.elements[singular] != nil {
		return m.specifier(p.all(singular))
	}
	if term, property := lookUp(class.properties, name); term != "" {
		return m.specifier(p.then(property.class, term, property.get))
	}
	term, command := lookUp(class.commands, name)
	if term == "" {
		m.throw(errNotUnderstood)
	}
	return m.ToValue(func(argument goja.Value) goja.Value {
		given := parameters{}
		if named, ok := argument.(*goja.Object); ok {
			given = named.Export().(map[string]any)
		} else if argument != nil {
			given[direct] = argument.Export()
		}
		for parameter := range given {
			if !slices.Contains(command.parameters, parameter) {
				m.throw(errParameter)
			}
		}
		return m.get(p.then("", term, func(s *desktop.State, object any) (any, error) { return command.run(s, object, given) }).asCommand())
	})
}

// asCommand shapes the results of a command for many objects, as the faults say.
func (p specifier) asCommand() specifier {
	resolve := p.resolve
	p.resolve = func(s *desktop.State) (any, error) {
		found, err := resolve(s)
		if _, many := found.([]any); many && s.BulkCommands == "error" {
			return nil, errNotUnderstood
		} else if many && s.BulkCommands == "compact" {
			return withoutNulls(found), err
		}
		return found, err
	}
	return p
}

func withoutNulls(found any) any {
	list, isList := found.([]any)
	if !isList {
		return found
	}
	kept := []any{}
	for _, item := range list {
		if item != nil {
			kept = append(kept, withoutNulls(item))
		}
	}
	return kept
}

// get sends the event that resolves p.
func (m *mac) get(p specifier) (value goja.Value) {
	m.send(p.app, p.term, func(s *desktop.State) error {
		found, err := p.resolve(s)
		value = m.toScript(s, found)
		return err
	})
	return value
}

// toScript describes objects as iTerm2 does in its replies: a window by id, a
// tab by its position in that, and a session by id in that.
func (m *mac) toScript(s *desktop.State, found any) goja.Value {
	app := specifier{app: desktop.ITerm, class: "application", resolve: func(s *desktop.State) (any, error) { return s, nil }}
	tabOf := func(session *desktop.Session) specifier {
		w, t, _ := s.Find(session.ID)
		return app.all("window").byID(int64(w.ID)).all("tab").index(slices.Index(w.Tabs, t))
	}
	switch found := found.(type) {
	case []any:
		items := make([]any, len(found))
		for i, item := range found {
			items[i] = m.toScript(s, item)
		}
		return m.NewArray(items...)
	case *desktop.Window:
		return m.specifier(app.all("window").byID(int64(found.ID)))
	case *desktop.Tab:
		return m.specifier(tabOf(found.CurrentSession()))
	case *desktop.Session:
		return m.specifier(tabOf(found).all("session").byID(found.ID))
	}
	return m.ToValue(found)
}

// lookUp finds the term that a script spells as name: "key code" as keyCode.
func lookUp[T any](terms map[string]T, name string) (term string, entry T) {
	for term, entry := range terms {
		words := strings.Fields(term)
		spelling := strings.ToLower(words[0])
		for _, word := range words[1:] {
			spelling += strings.ToUpper(word[:1]) + word[1:]
		}
		if spelling == name {
			return term, entry
		}
	}
	return "", entry
}
