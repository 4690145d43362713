package compiler

import "testing"

func TestRecentIsBounded(t *testing.T) {
	var r Recent[int, int]
	const size, inUse = generationSize / 10, -1
	r.Put(inUse, 7, size)
	for i := range 1000 {
		r.Put(i, i, size)
		if got, ok := r.Get(inUse); !ok || got != 7 {
			t.Fatalf("after %d others, the value in use is %d, %v", i, got, ok)
		}
	}
	if held := len(r.young) + len(r.old); held > 20 {
		t.Errorf("%d values are held, want at most 20", held)
	}
	if got, ok := r.Get(995); !ok || got != 995 {
		t.Errorf("a recent value is %d, %v", got, ok)
	}
	r.Put(1000, 0, generationSize)
	if _, ok := r.Get(1000); ok {
		t.Error("a value larger than the bound is held")
	}
}
