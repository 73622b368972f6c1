// Package texts visits every text in a value.
package texts

import "reflect"

// Map returns value with change applied to each string and byte slice in its exported
// fields, at any depth. It copies what it changes, since a result may share its parts with a cache.
func Map[T any](value T, change func(string) string) T {
	if mapped, changed := mapValue(reflect.ValueOf(&value).Elem(), change); changed {
		return mapped.Interface().(T)
	}
	return value
}

func mapValue(v reflect.Value, change func(string) string) (mapped reflect.Value, changed bool) {
	// own makes mapped a copy of v that can be changed.
	own := func() reflect.Value {
		if !changed {
			mapped, changed = shallowCopy(v), true
		}
		return mapped
	}
	switch v.Kind() {
	case reflect.String:
		if text := change(v.String()); text != v.String() {
			own().SetString(text)
		}
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			break
		}
		if inner, differs := mapValue(v.Elem(), change); differs && v.Kind() == reflect.Pointer {
			own().Set(reflect.New(v.Type().Elem()))
			mapped.Elem().Set(inner)
		} else if differs {
			own().Set(inner)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanInterface() {
				if inner, differs := mapValue(v.Field(i), change); differs {
					own().Field(i).Set(inner)
				}
			}
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			if text := change(string(v.Bytes())); text != string(v.Bytes()) {
				own().SetBytes([]byte(text))
			}
			break
		}
		for i := range v.Len() {
			if inner, differs := mapValue(v.Index(i), change); differs {
				own().Index(i).Set(inner)
			}
		}
	case reflect.Map:
		for key, element := range v.Seq2() {
			if inner, differs := mapValue(element, change); differs {
				own().SetMapIndex(key, inner)
			}
		}
	}
	return mapped, changed
}

func shallowCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	switch v.Kind() {
	case reflect.Slice:
		copied.Set(reflect.AppendSlice(copied, v))
	case reflect.Map:
		copied.Set(reflect.MakeMapWithSize(v.Type(), v.Len()))
		for key, element := range v.Seq2() {
			copied.SetMapIndex(key, element)
		}
	default:
		copied.Set(v)
	}
	return copied
}
