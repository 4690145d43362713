package replay

import (
	"fmt"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/yamlfile"
)

// Find returns the context that has a name and was recorded, with its files, for a machine.
func (c *Collection) Find(name string, machine config.Machine) (Entry, *compiler.Compilation, error) {
	entry, err := c.named(name, machine)
	if err != nil {
		return entry, nil, err
	}
	unit, err := c.Compilation(entry.ID)
	if err == nil && len(unit.Sources) == 0 {
		err = fmt.Errorf("%s has no files, since it could not be recorded: %s", name, unit.Failure.Detail)
	}
	return entry, unit, err
}

func (c *Collection) named(name string, machine config.Machine) (Entry, error) {
	var names, machines []string
	for _, e := range c.Contexts {
		if names = append(names, e.Name); e.Name == name && e.Machine == machine {
			return e, nil
		} else if e.Name == name {
			machines = append(machines, e.String())
		}
	}
	if machines == nil {
		return Entry{}, yamlfile.Unknown("context", name, names)
	}
	return Entry{}, fmt.Errorf("%s was recorded only for %s; choose that platform", name, strings.Join(machines, ", "))
}
