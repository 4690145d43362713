package golang

import "testing"

func TestPrune(t *testing.T) {
	const kept = "func main() { a() }\n\nfunc a() { b() }\n\nfunc b() {}\n\nvar v = c\n\nfunc c() {}\n\nfunc (T) m() {}\n"
	got, err := Prune([]byte("package main\n\nimport \"os\"\n\n//go:noinline\nfunc dead() { os.Exit(1); dead(); deader() }\n\n" + kept + "\nfunc deader() {}\n"))
	if err != nil || string(got) != "package main\n\n"+kept {
		t.Errorf("got %q, %v", got, err)
	}
}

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
