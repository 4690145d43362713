package il

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"runtime"
	"slices"
	"testing"
)

// smallAssembly has one method, which calls itself and returns.
func smallAssembly() []byte {
	var out bytes.Buffer
	const address, offset = 0x2000, 0x200
	optional := pe.OptionalHeader32{Magic: 0x10b, SectionAlignment: 0x2000, FileAlignment: 0x200, NumberOfRvaAndSizes: 16}
	optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].VirtualAddress = address
	put := func(at int, parts ...any) {
		out.Write(make([]byte, at-out.Len()))
		for _, part := range parts {
			_ = binary.Write(&out, le, part)
		}
	}
	put(0, []byte("MZ"))
	put(0x3c, uint32(0x40), []byte("PE\x00\x00"), pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_I386, NumberOfSections: 1, SizeOfOptionalHeader: 224},
		optional, pe.SectionHeader32{VirtualAddress: address, SizeOfRawData: 0x100, PointerToRawData: offset})
	put(offset+8, uint32(address+0x30))
	put(offset+0x20, []byte{6<<2 | 2, call, 1, 0, 0, methodDef, ret})
	put(offset+0x30+18, uint16(3), []uint32{0x60, 42}, []byte("#~\x00\x00"), []uint32{0x50, 4}, []byte("#Strings\x00\x00\x00\x00"), []uint32{0x54, 4}, []byte("#Blob\x00\x00\x00"))
	put(offset+0x30+0x50, []byte("\x00F\x00\x00"), []byte{3, 0, 0, void})
	put(offset+0x30+0x60+8, []uint64{1 << methodDef, 0}, []uint32{1, address + 0x20}, []uint16{0, 0, 1, 0, 1})
	put(offset + 0x100)
	return out.Bytes()
}

// FuzzForceTailCalls checks that the input is left alone, and that no size in it is taken on trust.
func FuzzForceTailCalls(f *testing.F) {
	rewritten, count, err := ForceTailCalls(smallAssembly())
	if _, again, _ := ForceTailCalls(rewritten); count != 1 || again != 0 {
		f.Fatalf("marked %d calls, and then %d (%v)", count, again, err)
	}
	f.Add(smallAssembly())
	f.Fuzz(func(t *testing.T, image []byte) {
		before := slices.Clone(image)
		rewritten, _, err := ForceTailCalls(image)
		if !bytes.Equal(image, before) || err == nil && len(rewritten) > 1<<20+100*len(image) {
			t.Errorf("the input was changed, or %d bytes became %d", len(image), len(rewritten))
		}
	})
}

// FuzzBody checks that encoding keeps a method's instructions, and where each branch leads.
func FuzzBody(f *testing.F) {
	f.Add([]byte{brS, 0, call, 1, 0, 0, 6, ret, switchOp, 2, 0, 0, 0, 0xed, 0xff, 0xff, 0xff, 0xf2, 0xff, 0xff, 0xff, 0xfe, 0x0d, 1, 0, leaveS, 0xfe})
	f.Fuzz(func(t *testing.T, code []byte) {
		b := func() *body {
			defer func() { _, _ = recover().(runtime.Error) }() // As ForceTailCalls does.
			return decode(slices.Clip(append([]byte{byte(min(len(code), 63)<<2 | 2)}, code[:min(len(code), 63)]...)))
		}()
		if b == nil {
			return
		}
		again := decode(b.encode())
		if len(again.code) != len(b.code) {
			t.Fatalf("%d instructions became %d", len(b.code), len(again.code))
		}
		for i, in := range b.code {
			if !bytes.Equal(in.head(), again.code[i].head()) {
				t.Errorf("%+v became %+v", in, again.code[i])
			}
			for j, target := range in.targets {
				if to := slices.IndexFunc(b.code, func(in instruction) bool { return in.offset == target }); to >= 0 && again.code[i].targets[j] != again.code[to].offset {
					t.Errorf("instruction %d no longer leads to %d", i, to)
				}
			}
		}
	})
}
