package llvm

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/proc"
)

const fuzzedModule = `define ptr @leaf(i32 %a, { i8, i8 } %b) #0 !dbg !1 {
  %p = call ptr @_Znwm(i64 8), !dbg !4
  call void (ptr, ...) @leaf(ptr %p)
}
define void @"main"() {
  invoke void @leaf()
          to label %a unwind label %b
  tail call void %f()
}
declare ptr @_Znwm(i64)
attributes #0 = { noinline }
!1 = distinct !DISubprogram(name: "leaf", file: !2, line: 3)
!2 = !DIFile(filename: "a.c")
!4 = !DILocation(line: 4, scope: !1)`

func callsOf(l *listing) (calls []string) {
	for _, f := range l.functions {
		for _, c := range f.calls {
			calls = append(calls, fmt.Sprint(f.name, c.line))
		}
	}
	return calls
}

// FuzzListing checks that neither way of annotating IR loses or moves a call.
func FuzzListing(f *testing.F) {
	f.Add(fuzzedModule)
	f.Add(string(addHeapProfile([]byte(fuzzedModule))))
	f.Fuzz(func(t *testing.T, text string) {
		l := parseListing([]byte(text))
		code := newPlaces(l, compiler.Source{Name: "a.ll", Data: []byte(text)})
		for _, fn := range l.functions {
			if profiled := code.profiled(fn); profiled.File == "" || len(profiled.Calls) > len(fn.calls) {
				t.Errorf("%+v", profiled)
			}
		}
		if got := callsOf(parseListing(numberCalls(l))); !slices.Equal(got, callsOf(l)) {
			t.Errorf("numbered, the calls are %q, want %q", got, callsOf(l))
		}
		if strings.HasSuffix(text, "\n}\n") || strings.HasSuffix(text, "scope: !1)") { // It is opt's own, and whole.
			if got := callsOf(parseListing(addHeapProfile([]byte(text)))); !slices.Equal(got, callsOf(l)) {
				t.Errorf("with a profile, the calls are %q, want %q", got, callsOf(l))
			}
		}
	})
}

// FuzzRemarks checks that every call has a decision, whatever the optimiser printed.
func FuzzRemarks(f *testing.F) {
	f.Add("remark: call:3:0: 'leaf' inlined into 'main' with (cost=5) at callsite main:3;\nremark: call:1:0: '_Znwm' not inlined into 'main' because it has no definition\n"+
		"remark: call:2:0: transforming tail recursion into loop", "  !7 = !DILocation(line: 4)\nname: main\n    TCRETURNri debug-location !7 x")
	source := newPlaces(parseListing([]byte(fuzzedModule)), compiler.Source{Name: "a.c"})
	f.Fuzz(func(t *testing.T, remarks, machineIR string) {
		a := newAccount(source, map[string]string{})
		a.readRemarks(remarks)
		a.explainRest(source.listing, true)
		a.readTailCalls(machineIR)
		for _, site := range a.sites[1:] {
			if site.Decision == "" || !slices.Contains(a.roots[site.Caller], site) {
				t.Errorf("%+v is undecided, or not in the tree", site)
			}
		}
	})
}

// FuzzSummaries checks that a stack id is the same with a sign, as in metadata, and without.
func FuzzSummaries(f *testing.F) {
	f.Add(`^1 = gv: (name: "f", summaries: (function: (allocs: ((versions: (none), memProf: ((type: cold, stackIds: (1, 2)))), callsites: ((clones: (0), stackIds: (3)))))) ; guid = 7`, int64(-5))
	f.Fuzz(func(t *testing.T, text string, id int64) {
		for _, e := range readSummaries([]byte(text)) {
			if got := e.beside(compiler.ProfiledFunction{}, "", false); len(got.Allocations) != strings.Count(strings.Join(e.summaries, ""), "(versions: ") {
				t.Errorf("%d allocations in %q", len(got.Allocations), e.summaries)
			}
		}
		want := []uint64{uint64(id), 1}
		if !slices.Equal(stackIDs(fmt.Sprintf("!{i64 %d, i64 1}", id)), want) || !slices.Equal(stackIDs(fmt.Sprintf("%d, 1", uint64(id))), want) {
			t.Errorf("%d is misread", id)
		}
	})
}

// smallMachO is an arm64 executable with one function, _f, of 8 bytes.
func smallMachO() []byte {
	var out bytes.Buffer
	name := [16]byte{'_', '_', 'T', 'E', 'X', 'T'}
	const commands = 152 + 24 + 24
	for _, part := range []any{
		macho.FileHeader{Magic: macho.Magic64, Cpu: macho.CpuArm64, Type: macho.TypeExec, Ncmd: 3, Cmdsz: commands}, uint32(0),
		macho.Segment64{Cmd: macho.LoadCmdSegment64, Len: 152, Name: name, Addr: 1 << 32, Memsz: 256, Filesz: 256, Prot: 5, Nsect: 1},
		macho.Section64{Seg: name, Addr: 1 << 32, Size: 8, Flags: 0x80000000},
		[]uint32{loadMain, 24, 4, 0, 0, 0},
		macho.SymtabCmd{Cmd: macho.LoadCmdSymtab, Len: 24, Symoff: 32 + commands, Nsyms: 1, Stroff: 32 + commands + 16, Strsize: 4},
		macho.Nlist64{Name: 1, Sect: 1, Value: 1 << 32}, []byte("\x00_f\x00"),
	} {
		_ = binary.Write(&out, binary.LittleEndian, part)
	}
	return out.Bytes()
}

// FuzzMachO checks that a wrapped program is ELF headers in front of the very same bytes.
func FuzzMachO(f *testing.F) {
	if _, _, err := wrapMachO(smallMachO()); err != nil {
		f.Fatal(err)
	}
	f.Add(smallMachO())
	f.Fuzz(func(t *testing.T, program []byte) {
		wrapped, _, err := wrapMachO(program)
		if err == nil && (!bytes.HasPrefix(wrapped, []byte(elf.ELFMAG)) || !bytes.Equal(wrapped[applePage:], program)) {
			t.Error("the program was changed")
		}
	})
}

// FuzzFunctions checks that the listing never changes which functions an object has, or their sizes.
func FuzzFunctions(f *testing.F) {
	if sizes, err := functionSizes(smallMachO()); sizes["_f"] != 8 {
		f.Fatal(sizes, err)
	}
	f.Add(smallMachO(), "_f: ; @f\nLBB0_1:\n\tb LBB0_1 // x\n\t.cfi_endproc\n")
	f.Fuzz(func(t *testing.T, object []byte, assembly string) {
		found, err := functions(object, assembly)
		sizes, sizeErr := functionSizes(object)
		if (err == nil) != (sizeErr == nil) || err == nil && len(found) != len(sizes) {
			t.Fatalf("%v (%v), of %v (%v)", found, err, sizes, sizeErr)
		}
		for name, function := range found {
			if function.Bytes != sizes[name] {
				t.Errorf("%s has %d bytes, want %d", name, function.Bytes, sizes[name])
			}
		}
	})
}

// FuzzCommandLines reads back a command as a shell spells it, and as clang logs it.
func FuzzCommandLines(f *testing.F) {
	f.Add("cc\x00-DA=\"a b\\n\"\x00it's\x00\x00$HOME\x00é")
	f.Fuzz(func(t *testing.T, joined string) {
		splitWords(joined)
		want := strings.Split(strings.ToValidUTF8(joined, "?"), "\x00")
		if got := splitWords(proc.ShellLine(want...)); !slices.Equal(got, want) {
			t.Errorf("from a shell: got %q, want %q", got, want)
		}
		log := ` "clang" "-cc1"`
		for _, word := range want {
			log += ` "` + strings.NewReplacer(`"`, `\"`, `\`, `\\`, `$`, `\$`).Replace(word) + `"`
		}
		var got []string
		for _, word := range quoted().FindAllStringSubmatch(loggedCommand().FindString(log), -1) {
			got = append(got, escape().ReplaceAllString(word[1], "$1"))
		}
		if len(got) < 2 || !slices.Equal(got[2:], want) {
			t.Errorf("from a log: got %q, want %q", got, want)
		}
	})
}

// FuzzRecordedFlags checks that a command which replay accepts names no plugin and no other output.
func FuzzRecordedFlags(f *testing.F) {
	f.Add("-emit-obj -I ../include -D P=/a -o a.o -MT a -coverage-notes-file /n -mllvm -x=5 -triple=arm64-apple -load p.so")
	f.Add("-emit-obj -main-file-name a.c -fdebug-compilation-dir=/src")
	f.Fuzz(func(t *testing.T, line string) {
		args := withoutSideOutputs(strings.Fields(line))
		machineOf(valueOf(args, "-triple"))
		if checkRecorded(&compiler.Compilation{Args: args, Sources: []string{"a.c"}}) != nil {
			return
		}
		for _, word := range args {
			if name, _, _ := strings.Cut(word, "="); slices.Contains([]string{"-load", "-fpass-plugin", "-ivfsoverlay"}, name) || word == "-o" || word[0] == '@' {
				t.Errorf("accepted %q", args)
			}
		}
	})
}

func FuzzDiagnose(f *testing.F) {
	f.Add("# After x\n*** Bad machine code\n #0 0x0000000012345678 f\nPLEASE submit")
	f.Add("opt: a.ll:1:2: error: no")
	f.Fuzz(func(t *testing.T, printed string) {
		if got := diagnose("opt", proc.Result{Output: printed, Code: 1}); !got.Outcome.Bad() || len(got.Output) > len(printed) {
			t.Errorf("%+v", got)
		}
	})
}
