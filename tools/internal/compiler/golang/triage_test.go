package golang

import "testing"

func TestTidy(t *testing.T) {
	const rest = "\nvar a, b = rand.Int(), s.ToUpper(\"\")\n"
	got, err := Tidy([]byte("package main\nimport \"os\"\nimport _ \"embed\"\nimport \"math/rand/v2\"\nimport s \"strings\"\n" + rest))
	if want := "package main\n\nimport _ \"embed\"\nimport \"math/rand/v2\"\nimport s \"strings\"\n" + rest; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Tidy([]byte("package main\nfunc {")); err == nil {
		t.Error("it took what is not Go")
	}
}
