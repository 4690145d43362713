package fileio

import (
	"encoding/json"
	"fmt"
)

// MaxItems limits the items of the lists at the top of a JSON object, such as a report's cells.
const MaxItems = 1_000_000

// DecodeJSON decodes an object. Its items are counted first, since two bytes of one can take
// hundreds in memory.
func DecodeJSON(data []byte, value any) error {
	depth, commas, inString := 0, 0, false
	for i := 0; i < len(data) && len(data) > MaxItems; i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == ',' && depth == 2:
			if commas++; commas >= MaxItems {
				return fmt.Errorf("it lists more than %d items", MaxItems)
			}
		}
	}
	return json.Unmarshal(data, value)
}
