package dotnet

import (
	"encoding/binary"
	"io"
	"unicode/utf16"

	"stressgate/tools/internal/lazy"
)

// These are the numbers of Roslyn's BuildProtocol.cs.
const (
	languageCSharp = 0x44532521

	argumentDirectory     = 0x51147221
	argumentCommandLine   = 0x51147222
	argumentTempDirectory = 0x51147226

	responseCompleted = 1
)

// requestID is a GUID to older servers, and to newer ones a string of 14 bytes whose length takes two.
var requestID = [16]byte{0x80 | 14, 0}

// commitAttribute is the value of an assembly's CommitHashAttribute. A server refuses a request without it.
var commitAttribute = lazy.Regexp(`\x01\x00\x28([0-9a-f]{40})\x00\x00`)

var wire = binary.LittleEndian

func appendUTF16(data []byte, text string) []byte {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = wire.AppendUint16(data, unit)
	}
	return data
}

// request asks the server of that commit to do what csc would, if it were run in dir.
func request(commit, dir, temp string, args []string) []byte {
	body := wire.AppendUint32(requestID[:], languageCSharp)
	body = appendUTF16(binary.AppendUvarint(body, uint64(2*len(commit))), commit)
	body = wire.AppendUint32(body, uint32(2+len(args)))
	add := func(kind uint32, index int, value string) {
		text := appendUTF16(nil, value)
		for _, n := range []uint32{kind, uint32(index), uint32(len(text) / 2)} {
			body = wire.AppendUint32(body, n)
		}
		body = append(body, text...)
	}
	add(argumentDirectory, 0, dir)
	add(argumentTempDirectory, 0, temp)
	for i, arg := range args {
		add(argumentCommandLine, i, arg)
	}
	return append(wire.AppendUint32(nil, uint32(len(body))), body...)
}

// readResponse reports whether the server compiled the source. It reads all of the response, since
// a server whose client hangs up early shuts down.
func readResponse(from io.Reader) (compiled bool, err error) {
	var head struct{ Length, Kind, ExitCode uint32 }
	if err := binary.Read(from, wire, &head); err != nil {
		return false, err
	}
	_, err = io.CopyN(io.Discard, from, int64(head.Length)-8)
	return err == nil && head.Length >= 8 && head.Kind == responseCompleted && head.ExitCode == 0, err
}
